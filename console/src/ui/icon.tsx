const CIRCLE = "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18";

const PATHS = {
  overview: "M3 5h5v5H3zM3 14h5v5H3zM16 9.5h5v5h-5zM8 7.5h4v9H8M12 12h4",
  streams: "M3 13h4l3-8 4 14 3-6h4",
  sources: "M9 3v5M15 3v5M6 8h12v4a6 6 0 0 1-12 0zM12 18v3",
  jobs: "M21 3 3 10l7 4 4 7zM10 14l5-5",
  signups: "M5 18.5v.5M5 11a8 8 0 0 1 8 8M5 5a14 14 0 0 1 14 14",
  tables: "M3 5h18v14H3zM3 10h18M3 14.5h18M9 5v14",
  access: "M5 11h14v9H5zM8 11V8a4 4 0 0 1 8 0v3",
  store: "M4 6c0-4 16-4 16 0v12c0 4-16 4-16 0zM4 6c0 4 16 4 16 0M4 12c0 4 16 4 16 0",
  good: `${CIRCLE}M8 12.5l3 3 5-6`,
  warning: "M12 4 2.5 20h19zM12 10v4M12 17v.3",
  bad: "M8 3h8l5 5v8l-5 5H8l-5-5V8zM9 9l6 6M15 9l-6 6",
  idle: `${CIRCLE}M8 12h8`,
  waiting: `${CIRCLE}M12 7v5l3 2`,
  plus: "M12 5v14M5 12h14",
  close: "M6 6l12 12M18 6 6 18",
  download: "M12 4v11M7 11l5 5 5-5M5 20h14",
  upload: "M12 16V5M7 9l5-5 5 5M5 20h14",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  left: "M15 6l-6 6 6 6",
  right: "M9 6l6 6-6 6",
  up: "M6 15l6-6 6 6",
  down: "M6 9l6 6 6-6",
  minus: "M5 12h14",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
