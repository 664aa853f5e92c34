// Ages the relative times that the server wrote.
const UNITS = [["day", 86_400], ["hour", 3600], ["minute", 60]];
const format = new Intl.RelativeTimeFormat(document.documentElement.lang, { style: "narrow" });

setInterval(() => {
  for (const time of document.querySelectorAll("time[data-ago]")) {
    const seconds = (Date.parse(time.dateTime) - Date.now()) / 1000;
    const [unit, size] = UNITS.find(([, size]) => Math.abs(seconds) >= size) ?? [];
    if (unit) time.textContent = format.format(Math.trunc(seconds / size), unit);
  }
}, 30_000);
