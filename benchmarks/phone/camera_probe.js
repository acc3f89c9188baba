// Injected into the phone's page. It samples the film's clock, times the uploads, and simulates a rotation of the phone.

const TIMECODE_BIT_COUNT = 14;
const TIMECODE_BIT_PIXELS = 8;
const getUserMedia = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);

/** Pairs of wall-clock milliseconds and frame index. */
window.clockSamples = [];
window.isRotated = false;
/** For each accepted frame, its bytes and its round trip in milliseconds. */
window.uploads = [];

const nativeFetch = fetch;
window.fetch = async (url, options) => {
  const startTime = performance.now();
  const response = await nativeFetch(url, options);
  if (options?.body && response.ok) uploads.push([options.body.size, performance.now() - startTime]);
  return response;
};

navigator.mediaDevices.getUserMedia = async (constraints) => {
  const stream = await getUserMedia(constraints);
  const video = Object.assign(document.createElement("video"), { srcObject: stream, muted: true });
  await video.play();
  const timecode = new OffscreenCanvas(TIMECODE_BIT_COUNT * TIMECODE_BIT_PIXELS, TIMECODE_BIT_PIXELS).getContext("2d");

  function sampleClock(_, { captureTime }) {
    timecode.drawImage(video, 0, 0);
    const { data } = timecode.getImageData(0, TIMECODE_BIT_PIXELS / 2, timecode.canvas.width, 1);
    let frameIndex = 0;
    for (let bit = 0; bit < TIMECODE_BIT_COUNT; bit++) {
      frameIndex |= (data[(bit + 0.5) * TIMECODE_BIT_PIXELS * 4] > 127) << bit;
    }
    clockSamples.push([Date.now() - performance.now() + captureTime, frameIndex]);
    setTimeout(() => video.requestVideoFrameCallback(sampleClock), 400);
  }
  video.requestVideoFrameCallback(sampleClock);
  if (!window.canRotate) return stream;

  const canvas = document.createElement("canvas");
  function drawFrame() {
    const { videoWidth: width, videoHeight: height } = video;
    Object.assign(canvas, isRotated ? { width: height, height: width } : { width, height });
    const context = canvas.getContext("2d");
    if (isRotated) context.setTransform(0, 1, -1, 0, height, 0);
    context.drawImage(video, 0, 0);
  }
  drawFrame();
  setInterval(drawFrame, 1000 / 15);
  return canvas.captureStream();
};
