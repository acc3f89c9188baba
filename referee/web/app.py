"""Assembles the routes and the static files into one application."""

import mimetypes

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from referee.session.session import Session
from referee.web.calibration_routes import create_calibration_router
from referee.web.guard import Guard
from referee.web.live_picture import create_picture_router
from referee.web.match_routes import create_match_router
from referee.web.phone import create_phone_router
from referee.web.photo_routes import create_photo_router
from referee.web.responses import add_exception_handlers
from referee.web.sharing import Sharing
from referee.web.sharing_routes import create_sharing_router
from referee.web.state_stream import ChangeNotifier, create_state_router

# Some Windows registries map .js to text/plain, which browsers refuse to run as a module.
mimetypes.add_type("text/javascript", ".js")


def create_app(session: Session, sharing: Sharing, notifier: ChangeNotifier) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.add_middleware(Guard, sharing=sharing)
    add_exception_handlers(app)
    for router in (
        create_state_router(session, sharing, notifier),
        create_picture_router(session),
        create_match_router(session),
        create_photo_router(session),
        create_calibration_router(session),
        create_sharing_router(sharing),
        create_phone_router(session, sharing),
    ):
        app.include_router(router)
    app.mount("/", StaticFiles(packages=[("referee.web", "static")], html=True))
    return app
