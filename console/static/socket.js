// The live socket, which comes back by itself.

import { complain } from "./dom.js";

const FIRST_RETRY = 500, LONGEST_RETRY = 5000, SILENCE = 15000; // milliseconds

/** Returns the function that sends an order. */
export function connect({ onScreen, onStatus, onRefused, onLost }) {
  let socket, silence, retry = FIRST_RETRY, ended = false;

  function lose(event) {
    clearTimeout(silence);
    socket.onclose = socket.onmessage = null;
    socket.close();
    if (event?.reason) complain(event.reason);
    onLost();
    if (ended) return;
    setTimeout(open, retry);
    retry = Math.min(2 * retry, LONGEST_RETRY);
  }

  // A run sends its status several times a second, also while paused, until it ends.
  function expectNews() {
    clearTimeout(silence);
    if (!ended) silence = setTimeout(lose, SILENCE);
  }

  function open() {
    socket = new WebSocket(new URL("live", location.href).href.replace(/^http/, "ws"));
    socket.binaryType = "arraybuffer";
    socket.onclose = lose;
    socket.onmessage = ({ data }) => {
      retry = FIRST_RETRY;
      expectNews();
      if (typeof data !== "string") return onScreen(btoa(Array.from(new Uint8Array(data), (byte) => String.fromCharCode(byte)).join("")));
      const message = JSON.parse(data);
      if (message.type === "refused") return onRefused(message);
      ended = Boolean(message.ended);
      expectNews();
      onStatus(message);
    };
    expectNews();
  }

  open();
  return (order) => {
    const connected = socket.readyState === WebSocket.OPEN;
    if (connected) socket.send(JSON.stringify(order));
    else complain("The order was not sent: there is no connection to the run.");
    return connected;
  };
}
