// The piece of a page that answers a query. search/excerpts.py does the same for the terminal.
const LENGTH = 220;
const KEPT = 200;
const LEAD = 60;
const CLUSTER = /.[\u0300-\u036f\u3099\u309a\uff9e\uff9f]*/gsu;
const UNSPACED = new RegExp(`^[${unspaced}]`, "u");
const literal = (word) => word.replaceAll("+", "\\+");
const whole = (word, pattern) => (UNSPACED.test(word) ? pattern : `(?<!${LETTER})(?:${pattern})(?!${LETTER})`);

function patternOf(word, place, query) {
  const text = literal(word.text);
  if (!UNSPACED.test(word.text)) {
    return whole(word.text, [...word.forms.map(literal), ...(word.isPrefix ? [`${text}${LETTER}*`] : [])].join("|"));
  }
  const after = word.isBound && `(?<=${literal(query[place - 1].text)})${text}`;
  const before = query[place + 1]?.isBound && `${text}(?=${literal(query[place + 1].text)})`;
  return [after, before].filter(Boolean).join("|") || text;
}

/** The first of the items with the highest score. */
function bestOf(items, score) {
  const scores = items.map(score);
  return items[scores.indexOf(scores.reduce((a, b) => Math.max(a, b), 0))];
}

/** Finds the words of a query in text. */
class Finder {
  constructor(query) {
    const patterns = query.map(patternOf);
    this.words = patterns.map((pattern) => new RegExp(pattern, "u"));
    this.any = new RegExp(patterns.join("|"), "gu");
    this.phrase = new RegExp(query.map(({ text }) => whole(text, literal(text))).join("[ _.:-]{0,2}"), "u");
  }

  /** If the title says it all, the first passage that says it too, leading to the top of the page. */
  bestPassage({ title, passages }) {
    const every = this.words.length;
    const isSubject = this.fit(title) >= every;
    const [anchor, heading, text] = bestOf(passages, ([anchor, heading, text]) => {
      const inText = this.fit(text);
      const fullness = Math.min(text.length, LENGTH) / LENGTH;
      if (isSubject) return Math.min(inText, every) + fullness;
      const name = heading || anchor;
      const inName = this.fit(name);
      return inText + fullness / 2 + inName * (inName >= every ? 1 + 20 / (10 + name.length) : 0.4);
    }) ?? ["", "", ""];
    return isSubject ? ["", "", text] : [anchor, heading, text];
  }

  /** Where the words are in `text`. */
  spans(text) {
    const clusters = [...text.matchAll(CLUSTER)].map((found) => [found.index, fold(found[0])]);
    const offsets = [...clusters.flatMap(([start, folded]) => Array(folded.length).fill(start)), text.length];
    const spans = [];
    for (const found of clusters.map(([, folded]) => folded).join("").matchAll(this.any)) {
      let start = offsets[found.index];
      if (spans.length && ["", "_", "."].includes(text.slice(spans.at(-1)[1], start))) [start] = spans.pop();
      spans.push([start, offsets[found.index + found[0].length]]);
    }
    return spans;
  }

  /** The stretch of `text` that has most of the words, the earliest of equals. */
  excerpt(text) {
    const starts = [0, ...this.spans(text).map(([start]) => Math.max(0, Math.min(start - LEAD, text.length - KEPT)))];
    const start = bestOf(starts, (at) => this.fit(text.slice(at, at + KEPT)));
    const end = start + LENGTH;
    const stretch = text.slice(start, end).replace(/\p{Surrogate}/gu, "");
    const opening = start ? `… ${stretch.replace(/^[!-~]{0,20} /, "")}` : stretch;
    return end < text.length ? `${opening.replace(/ [!-~]{0,20}$/, "")} …` : opening;
  }

  /** How many of the words `text` has, and one more if it has them as they were typed. */
  fit(text) {
    const folded = fold(text);
    const count = this.words.filter((word) => word.test(folded)).length;
    return count + (count === this.words.length && this.phrase.test(folded));
  }
}
