/** Note which of `items` a scrolled box shows. The function returned scrolls them back to where they were. */
export function markPlace(scroller, items) {
  const edge = () => scroller.getBoundingClientRect().top;
  const offset = (item) => item.getBoundingClientRect().top - edge();
  const seen = [...items].filter((item) => item.getBoundingClientRect().bottom > edge()).slice(0, 5);
  const marks = seen.map((item) => ({ item, was: offset(item) }));
  return () => {
    // The least shift is that of an item that stayed in its place among the others.
    const shifts = marks.filter(({ item }) => scroller.contains(item)).map(({ item, was }) => offset(item) - was);
    const [shift] = shifts.sort((a, b) => Math.abs(a) - Math.abs(b));
    if (Math.abs(shift) >= 1) scroller.scrollTop += shift;
  };
}

export function keepingPlace(scroller, items, change) {
  const restore = markPlace(scroller, items);
  change();
  restore();
}
