// Shows how many reviews are waiting: in the tab's title, its favicon, and the app's badge.

const icon = document.querySelector("link[rel=icon]");
const plain = icon.href;

function drawing(count) {
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32">
    <rect width="32" height="32" rx="8" fill="#0969da"/>
    <text x="16" y="24" fill="#fff" font-family="sans-serif" font-size="22" font-weight="700"
      text-anchor="middle">${count > 9 ? "9+" : count}</text></svg>`;
  return `data:image/svg+xml,${encodeURIComponent(svg)}`;
}

export function showCount(count) {
  document.title = count ? `(${count}) Reviews` : "Reviews";
  icon.href = count ? drawing(count) : plain;
  navigator.setAppBadge?.(count).catch(() => {});
}
