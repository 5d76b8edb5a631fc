// xterm.js makes <style> elements and style attributes, which the content security policy refuses.
// This sends both through the CSS object model, so that the policy needs no 'unsafe-inline'.

customElements.define('adopted-style', class extends HTMLElement {
  #sheet = new CSSStyleSheet();

  set textContent(css) {
    this.#sheet.replaceSync(css);
  }

  connectedCallback() {
    document.adoptedStyleSheets.push(this.#sheet);
  }

  disconnectedCallback() {
    document.adoptedStyleSheets = document.adoptedStyleSheets.filter((sheet) => sheet !== this.#sheet);
  }
});

document.createElement = (tag) => Document.prototype.createElement.call(document, tag === 'style' ? 'adopted-style' : tag);

HTMLSpanElement.prototype.setAttribute = function setAttribute(name, value) {
  if (name === 'style') this.style.cssText = value;
  else Element.prototype.setAttribute.call(this, name, value);
};
