// Calls the server. Events come through fetch, because an EventSource cannot send a token.

const TOKEN = "lockstep-token";

/** Carries a catalogued error: its code, message, facts and next action. */
export class Refusal extends Error {
  constructor(details) {
    super(details.message);
    this.details = details;
  }
}

export const hasToken = () => sessionStorage.getItem(TOKEN) !== null;
export const useToken = (token) => sessionStorage.setItem(TOKEN, token);

async function call(path, parameters, signal) {
  const headers = hasToken() ? { Authorization: `Bearer ${sessionStorage.getItem(TOKEN)}` } : {};
  const response = await fetch(`api/${path}?${new URLSearchParams(parameters)}`, { headers, signal });
  if (!response.ok) throw new Refusal((await response.json()).error);
  return response;
}

export async function get(path, parameters, signal) {
  return (await call(path, parameters, signal)).json();
}

export async function* events(path, parameters, signal) {
  const reader = (await call(path, parameters, signal)).body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const blocks = (rest + chunk.value).split("\n\n");
    rest = blocks.pop();
    for (const block of blocks.filter((text) => text.startsWith("event: "))) {
      const name = block.slice("event: ".length, block.indexOf("\n"));
      const data = JSON.parse(block.slice(block.indexOf("\ndata: ") + "\ndata: ".length));
      if (name === "failure") throw new Refusal(data.error);
      yield { name, data };
    }
  }
}

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
