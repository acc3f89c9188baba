"""Response types, and the translation of exceptions to `{"error": message}`."""

from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from calibration.errors import DraftExpiredError, EditionExistsError
from engine.errors import RefereeError

_STATUS_BY_ERROR_TYPE: dict[type[Exception], HTTPStatus] = {
    DraftExpiredError: HTTPStatus.GONE,
    EditionExistsError: HTTPStatus.CONFLICT,
}


class JpegResponse(Response):
    media_type = "image/jpeg"


def add_exception_handlers(app: FastAPI) -> None:
    @app.exception_handler(RefereeError)
    @app.exception_handler(ClientDisconnect)
    async def handle_input_error(_: Request, error: Exception) -> Response:
        return JSONResponse({"error": str(error)}, _STATUS_BY_ERROR_TYPE.get(type(error), HTTPStatus.BAD_REQUEST))

    @app.exception_handler(HTTPException)
    async def handle_http_error(_: Request, error: HTTPException) -> Response:
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)

    @app.exception_handler(RequestValidationError)
    async def handle_validation_error(_: Request, error: RequestValidationError) -> Response:
        """Names the field without its value, which may be the secret or a password."""
        detail = error.errors()[0]
        reason = "unknown kind" if detail["type"] == "union_tag_invalid" else detail["msg"]
        message = f"The request is invalid at {'.'.join(map(str, detail['loc']))}: {reason}."
        return JSONResponse({"error": message}, HTTPStatus.UNPROCESSABLE_CONTENT)
