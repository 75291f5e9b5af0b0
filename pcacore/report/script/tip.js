// The one tooltip.
import { element } from "dom";

const tip = element("div", { className: "tip", hidden: true, role: "status" });
document.body.append(tip);

export function showTip(text, x, y) {
  tip.textContent = text;
  tip.hidden = false;
  tip.style.left = "0";
  tip.style.left = `${Math.max(0, Math.min(x + 12, innerWidth - tip.offsetWidth - 8))}px`;
  tip.style.top = `${Math.max(0, y - tip.offsetHeight - 8)}px`;
}

export function hideTip() {
  tip.hidden = true;
}

addEventListener("wheel", hideTip, { passive: true });
addEventListener("touchmove", hideTip, { passive: true });
