"use strict";

// The one way that the scripts make elements. Strings become text nodes, so no name or note can be markup.
function element(tag, classes, ...children) {
  const made = document.createElement(tag);
  if (classes) made.className = classes;
  made.append(...children.filter((child) => child || child === 0));
  return made;
}
