// Speaks calls on the phone.

export const canSpeak = "speechSynthesis" in window;

export function speakText(text) {
  if (!canSpeak) return;
  speechSynthesis.speak(Object.assign(new SpeechSynthesisUtterance(text), { lang: "en-US" }));
}

export function cancelSpeech() {
  if (canSpeak) speechSynthesis.cancel();
}
