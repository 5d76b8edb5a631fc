// Small helpers for the page. All text reaches it through these, as text.

export const $ = (id) => document.getElementById(id);

// Controls and direction overrides could make one text read as another.
const misleading = /[\0-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]/g;
const inert = (text) => String(text).replace(misleading, '\ufffd');

/** el('p.note', {title}, children…) makes an element. Children that are empty are left out. */
export function el(selector, properties, ...children) {
  const [tag, ...classes] = selector.split('.');
  const element = Object.assign(document.createElement(tag), properties);
  element.classList.add(...classes);
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.filter(Boolean).map((child) => (child instanceof Node ? child : inert(child))));
  return element;
}

/** arrange makes wanted a list's children. It moves few, since that costs an element its focus and any click in progress. */
export function arrange(list, wanted) {
  const focused = document.activeElement;
  const kept = new Set(wanted);
  for (const child of [...list.children]) if (!kept.has(child)) child.remove();
  let at = list.firstChild;
  for (const element of wanted) {
    if (at?.nextSibling === element) { // at has moved down
      at = element;
      at.previousSibling.remove();
    }
    if (at === element) at = at.nextSibling;
    else list.insertBefore(element, at);
  }
  if (kept.has(focused)) focused.focus({ preventScroll: true });
}

/** dotted fills an element with the parts that are not empty, with dots between. */
export function dotted(element, ...parts) {
  element.classList.add('dotted');
  return fill(element, ...parts.filter(Boolean).map((part) => (part instanceof Node ? part : el('span', {}, part))));
}

export const option = (value, label) => el('option', { value }, label);

/** toast tells of something for a while: longer if it is bad, or has a button for an action. */
export function toast(text, { bad, action } = {}) {
  const note = el(bad ? 'p.bad' : 'p', { onclick: () => note.remove() }, text, action);
  $('toasts').append(note);
  setTimeout(() => note.remove(), bad || action ? 10000 : 4000);
}

/** attempt runs an action with its button disabled, and tells of a failure. */
export async function attempt(action, button = {}, report = ({ message }) => toast(message, { bad: true })) {
  if (button.disabled) return;
  button.disabled = true;
  try {
    await action();
  } catch (error) {
    report(error);
  } finally {
    button.disabled = false;
  }
}

/** ask shows a dialog, which stays open, with the reason, if submit fails. */
export function ask(dialog, submit) {
  const form = dialog.querySelector('form');
  const output = fill(form.querySelector('output'));
  form.onsubmit = (event) => {
    event.preventDefault();
    attempt(async () => {
      await submit(form.elements);
      dialog.close();
    }, form.querySelector('.primary'), ({ message }) => fill(output, message));
  };
  dialog.showModal();
}

export function confirm(title, text, verb, action) {
  fill($('confirm-title'), title);
  fill($('confirm-text'), text);
  fill($('confirm-yes'), verb);
  ask($('confirm'), action);
}

/** submitOnEnter leaves Shift+Enter, and a touch keyboard's Enter, to break the line. */
export function submitOnEnter(textarea) {
  textarea.addEventListener('keydown', (event) => {
    const meant = event.ctrlKey || event.metaKey || !matchMedia('(pointer: coarse)').matches;
    // Safari ends a composition before its Enter, and marks that key with 229.
    if (event.key === 'Enter' && meant && !event.shiftKey && !event.isComposing && event.keyCode !== 229) {
      event.preventDefault();
      textarea.form.requestSubmit();
    }
  });
}

for (const button of document.querySelectorAll('[data-close]')) button.onclick = () => button.closest('dialog').close();
