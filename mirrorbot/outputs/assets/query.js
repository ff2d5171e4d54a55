// What a query asks for. search/words.py and search/query.py do the same for the index and the terminal.
const { ignored, unspaced, indic, plain, longest } = DATA.alphabet;
const MOST_WORDS = 32;
const SHORTEST_PREFIX = 3;
const ENDINGS = [["", "s"], ["", "es"], ["y", "ies"]];
const LETTER = `(?:(?![${unspaced}])[\\p{L}\\p{N}${indic}])`;
const WORD = new RegExp(`(c\\+\\+|[cf]#|${LETTER}{1,${longest}}|[${unspaced}])`, "u");
const SPECIAL = new RegExp(`[${ignored}${Object.keys(plain).join("")}]`, "gu");

function fold(text) {
  return text.normalize("NFKD").toLowerCase().replace(SPECIAL, (found) => plain[found] ?? "").normalize("NFC");
}

function parse(typed) {
  const pieces = fold(typed).split(WORD);
  const words = pieces.filter((_, place) => place % 2).slice(0, MOST_WORDS);
  return words.map((text, place) => ({
    text,
    forms: formsOf(text),
    isPrefix: [...text].length >= SHORTEST_PREFIX || place === words.length - 1,
    isBound: place > 0 && ["", "_"].includes(pieces[2 * place]),
  }));
}

function formsOf(word) {
  const others = ENDINGS.flatMap(([singular, plural]) => [[singular, plural], [plural, singular]])
    .filter(([old]) => word.endsWith(old))
    .map(([old, replacement]) => word.slice(0, word.length - old.length) + replacement);
  return [word, ...others.filter((form) => /^[a-z]{3,}$/.test(form.length < word.length ? form : word))];
}
