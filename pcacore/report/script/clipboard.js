// A Copy button that also works over plain http, where a page has no clipboard.
import { button, element, pageWords } from "dom";

export function copyButton(text) {
  const made = button(pageWords.copy, async () => {
    try {
      await navigator.clipboard.writeText(text());
      made.textContent = pageWords.copied;
    } catch {
      const onblur = ({ target }) => setTimeout(() => target.remove());
      const field = element("textarea", { value: text(), readOnly: true, onblur });
      made.after(field);
      field.focus();
      field.select();
      const isCopied = document.execCommand("copy");
      made.textContent = isCopied ? pageWords.copied : pageWords.notCopied;
      if (isCopied) made.focus();
    }
    setTimeout(() => { made.textContent = pageWords.copy; }, 2500);
  });
  return made;
}
