/** @import {Message, Send} from "./types.js" */

const RETRY_MS = 700;
const SILENCE_MS = 7000;

/**
 * Keeps a connection to the daemon for as long as the page is open.
 * @param {(message: Message) => void} receive
 * @param {() => void} lost
 * @returns {Send} commands given while there is no connection are dropped
 */
export function connect(receive, lost) {
  /** @type {WebSocket} */
  let socket;
  let watchdog = 0;

  function watch() {
    clearTimeout(watchdog);
    watchdog = setTimeout(giveUp, SILENCE_MS);
  }

  function giveUp() {
    clearTimeout(watchdog);
    socket.onmessage = socket.onclose = null;
    socket.close();
    lost();
    setTimeout(open, RETRY_MS);
  }

  function open() {
    socket = new WebSocket(`ws://${location.host}/live`);
    socket.onclose = giveUp;
    socket.onmessage = (event) => {
      watch();
      for (const message of JSON.parse(event.data)) receive(message);
    };
    watch();
  }

  open();
  return (command) => {
    if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(command));
  };
}
