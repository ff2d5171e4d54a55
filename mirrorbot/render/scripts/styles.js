// The text of styles that exist only in the browser's memory.

// With no scripts, no custom element is ever defined, and many sites hide those that are not.
const DEFINED = /:defined\b/g;
const asDefined = (css) => css.replace(DEFINED, ":is(*,:root)");

function readableRules(sheet) {
  try {
    return Array.from(sheet.cssRules);
  } catch {
    return null; // It is from another origin, so no script has changed it.
  }
}

function textOf(ruleOrSheet, read) {
  const noted = givenTexts.get(ruleOrSheet);
  return noted?.read === read ? noted.given : null;
}

function sheetText(sheet) {
  const rules = () => readableRules(sheet).map((rule) => textOf(rule, rule.cssText) ?? rule.cssText);
  return textOf(sheet, rulesText(sheet)) ?? rules().join("\n");
}

/** The text of a <style>: as written, unless scripts have changed its rules. */
function inlineText(style) {
  const { sheet, textContent } = style;
  if (!sheet) return textContent;
  const asWritten = new CSSStyleSheet();
  asWritten.replaceSync(textContent);
  const ownRules = readableRules(sheet).filter((rule) => !(rule instanceof CSSImportRule));
  const isUnchanged = !editedSheets.has(sheet) && rulesText({ cssRules: ownRules }) === rulesText(asWritten);
  return isUnchanged ? textContent : sheetText(sheet);
}

/** The text to put in the place of a linked sheet, or null if its file will do. */
function linkedText(sheet) {
  if (!readableRules(sheet) || !(editedSheets.has(sheet) || rulesText(sheet).match(DEFINED))) return null;
  return sheetText(sheet).replace(/url\("((?!#|data:)[^"\\]+)"\)/g, (whole, url) =>
    URL.canParse(url, sheet.href) ? `url("${new URL(url, sheet.href)}")` : whole,
  );
}

/** Rules for the fonts that scripts have added. */
function addedFonts() {
  const rule = (face) =>
    `@font-face{font-family:${JSON.stringify(face.family.replace(/^"|"$/g, ""))};src:${fontSources.get(face)};` +
    `font-style:${face.style};font-weight:${face.weight};unicode-range:${face.unicodeRange}}`;
  return Array.from(document.fonts)
    .filter((face) => fontSources.has(face))
    .map(rule)
    .join("\n");
}

/** Writes the end state of each animation that a script plays into its element's style. */
function finishAnimations() {
  for (const animation of document.getAnimations()) {
    if (animation instanceof CSSAnimation || animation instanceof CSSTransition) continue;
    try {
      animation.finish();
      if (/forwards|both/.test(animation.effect.getComputedTiming().fill)) animation.commitStyles();
    } catch {
      // It is endless, or its element is not shown.
    }
  }
}
