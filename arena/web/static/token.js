"use strict";

// A member's token. It lasts for the tab, and travels only in a header.
const token = {
  get: () => sessionStorage.getItem("arena-token") ?? "",
  set: (secret) => sessionStorage.setItem("arena-token", secret.trim()),
  headers: () => (token.get() ? { Authorization: `Bearer ${encodeURIComponent(token.get())}` } : {}),
};
