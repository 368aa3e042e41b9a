// The whole view is in the address, so that it survives a reload, follows Back and can be sent to someone.
const readAddress = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
let state = readAddress();

const addressOf = (values) => `#${new URLSearchParams(Object.entries(values).filter(([, value]) => value))}`;

// Small steps, such as a key press, `replace` the last entry of the history.
function go(changes, replace = false) {
  const address = addressOf({ ...state, ...changes });
  state = Object.fromEntries(new URLSearchParams(address.slice(1)));
  if (address !== (location.hash || "#")) history[replace ? "replaceState" : "pushState"](null, "", address);
  show();
}

addEventListener("popstate", () => {
  state = readAddress();
  show();
});
