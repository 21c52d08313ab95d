// Fills each <time> element with its age, such as "5 min", or with its date after a day.

const MINUTE = 60_000;

function age(date) {
  const minutes = Math.floor((Date.now() - date) / MINUTE);
  if (minutes < 1) return "now";
  if (minutes < 60) return `${minutes} min`;
  if (minutes < 24 * 60) return `${Math.floor(minutes / 60)} h`;
  return date.toLocaleDateString(undefined, { day: "numeric", month: "short" });
}

export function showAges(within) {
  for (const time of within.querySelectorAll("time")) {
    const date = new Date(time.dateTime);
    if (!Number.isNaN(date.getTime())) time.textContent = age(date);
  }
}

setInterval(() => showAges(document), MINUTE);
