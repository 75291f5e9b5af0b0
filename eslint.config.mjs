import js from "@eslint/js";
import globals from "globals";

// A user's text must stay text.
const markup = ["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property }));

export default [
  js.configs.recommended,
  { languageOptions: { globals: { ...globals.browser, echarts: "readonly" } } },
  { ignores: ["**/vendor/"] },
  { rules: { eqeqeq: "error", "prefer-const": "error", "no-restricted-properties": ["error", ...markup] } },
];
