// Which pages answer a query, and in what order. search/ranking.py does the same for the terminal.
const MOST_SHARDS = 12;
const OTHER_FORM = 0.8;
const COMPLETION = 0.3;
const STANDING = 0.05;
const MOST_KEPT = 300;
const loaded = new Map();

window.shard = (value) => { document.currentScript.value = value; };

/** The value in a file of the index. */
function load(name) {
  if (loaded.size > MOST_KEPT) loaded.clear();
  if (!loaded.has(name)) {
    loaded.set(name, new Promise((resolve, reject) => {
      const script = element("script", { src: `search/${name}.js`, charset: "utf-8" });
      script.onload = script.onerror = () => {
        script.remove();
        if (script.value) return resolve(script.value);
        loaded.clear(); // The index may have been updated, and then the manifest is stale too.
        reject(new Error(`Cannot read search/${name}.js.`));
      };
      document.head.append(script);
    }));
  }
  return loaded.get(name);
}

async function loadPage(manifest, number) {
  const names = await load(manifest.pageLists[Math.floor(number / manifest.listLength)]);
  return load(names[number % manifest.listLength]);
}

/** The numbers of the pages that have every word, the best first. */
async function rank(manifest, query) {
  const { standings } = manifest;
  const [words, pairs] = await Promise.all([
    Promise.all(query.map((word) => matches(manifest, word, ""))),
    Promise.all(query.slice(1).map((word, place) => matches(manifest, word, `&${query[place].text}&`))),
  ]);
  const rarities = words.map((pages) => Math.log(1.2 + standings.length / (1 + pages.size)));
  let pages = [...words[0].keys()];
  words.forEach((found, place) => {
    const bonds = [place, place + 1].filter((at) => query[at]?.isBound).map((at) => pairs[at - 1]);
    pages = pages.filter((page) => found.has(page) && (!bonds.length || bonds.some((bond) => bond.has(page))));
  });

  function score(page) {
    let total = 0;
    rarities.forEach((rarity, place) => {
      total += rarity * words[place].get(page);
      if (place) total += (rarities[place - 1] + rarity) / 2 * (pairs[place - 1].get(page) ?? 0);
    });
    return Math.floor(1e6 * total * (1 + STANDING * standings[page]));
  }

  return pages.map((page) => [score(page), page]).sort((a, b) => b[0] - a[0] || a[1] - b[1]).map(([, page]) => page);
}

/** The weight of a word in each page that has it, among the terms that start with `lead`. */
async function matches(manifest, word, lead) {
  const best = new Map();
  for (const terms of await Promise.all(shardsFor(manifest, word, lead).map(load))) {
    for (const [term, postings] of terms) {
      const closeness = term.startsWith(lead) && closenessOf(word, term.slice(lead.length));
      for (const [weight, ...pages] of closeness ? postings : []) {
        for (const page of pages) best.set(page, Math.max(best.get(page) ?? 0, weight * closeness));
      }
    }
  }
  return best;
}

function shardsFor({ firstTerms, termShards }, word, lead) {
  const place = (term) => firstTerms.findLastIndex((first) => !isAfter(first, lead + term));
  const first = place(word.text);
  const last = word.isPrefix ? Math.min(place(`${word.text}\u{10ffff}`), first + MOST_SHARDS - 1) : first;
  const places = new Set([...Array.from({ length: last - first + 1 }, (_, step) => first + step), ...word.forms.map(place)]);
  return [...places].filter((at) => at >= 0).map((at) => termShards[at]);
}

/** Compares by code point, as the index is sorted; the > operator compares UTF-16 units. */
function isAfter(one, other) {
  let at = 0;
  while (at < one.length && one.codePointAt(at) === other.codePointAt(at)) at++;
  return (one.codePointAt(at) ?? -1) > (other.codePointAt(at) ?? -1);
}

function closenessOf(word, term) {
  if (word.forms.includes(term)) return term === word.text ? 1 : OTHER_FORM;
  return word.isPrefix && term.startsWith(word.text) ? COMPLETION * (1 + [...word.text].length / [...term].length) : 0;
}
