import { render, type VNode } from 'preact';

/** Anki stores an angle in ten-thousandths of a turn, and lengths as shares of the picture. */
const DEGREES_PER_STEP = 360 / 10_000;
const USUAL_FONT_SIZE = 40;

/** Draws what Anki's script would on an image occlusion card. Its shapes are hidden elements. */
export async function drawMasks(content: HTMLElement): Promise<void> {
  const container = content.querySelector('#image-occlusion-container');
  const picture = container?.querySelector('img');
  if (!container || !picture) return;
  await picture.decode().catch(() => undefined);

  const { naturalWidth: width, naturalHeight: height } = picture;
  const shapes = [...content.querySelectorAll<HTMLElement>('[data-shape]')].filter((shape) =>
    shape.matches(':not(.cloze-inactive), [data-occludeinactive="1"]'),
  );
  const layer = document.createElement('div');
  container.querySelector('canvas')?.remove();
  container.append(layer);
  render(
    // The note type's styles give the colours to this id.
    <svg
      id="image-occlusion-canvas"
      viewBox={`0 0 ${width} ${height}`}
      role="img"
      aria-label="Masks over the picture"
    >
      <filter id="on-white" x="0" y="0" width="1" height="1">
        <feFlood flood-color="#fff" />
        <feComposite in="SourceGraphic" />
      </filter>
      {shapes.map((shape) => maskOf(shape, width, height))}
    </svg>,
    layer,
  );
  content.querySelector('#toggle')?.addEventListener('click', () => (layer.hidden = !layer.hidden));
}

function maskOf({ className, dataset }: HTMLElement, width: number, height: number): VNode {
  const { left, top, angle = 0, fill = '' } = dataset;
  const place = `translate(${Number(left) * width} ${Number(top) * height})`;
  const isColoured = className === 'cloze-inactive' && /^#[\da-f]+$/i.test(fill);
  // Anki does not turn a polygon.
  const degrees = dataset.shape === 'polygon' ? 0 : Number(angle) * DEGREES_PER_STEP;
  return (
    <g
      class={`mask-${className}`}
      transform={`${place} rotate(${degrees})`}
      style={isColoured ? { fill } : undefined}
    >
      {outlineOf(dataset, width, height)}
    </g>
  );
}

/** With its top left corner at the origin. */
function outlineOf(data: DOMStringMap, width: number, height: number): VNode {
  if (data.shape === 'ellipse') {
    const [rx, ry] = [Number(data.rx) * width, Number(data.ry) * height];
    return <ellipse cx={rx} cy={ry} rx={rx} ry={ry} />;
  }
  if (data.shape === 'polygon') {
    const points = (data.points ?? '').split(' ').map((point) => point.split(',').map(Number));
    const [xs, ys] = [points.map(([x = 0]) => x * width), points.map(([, y = 0]) => y * height)];
    const [left, top] = [Math.min(...xs), Math.min(...ys)];
    return <polygon points={xs.map((x, i) => `${x - left},${(ys[i] ?? 0) - top}`).join(' ')} />;
  }
  if (data.shape === 'text') {
    const size = (Number(data.fontSize) * height || USUAL_FONT_SIZE) * Number(data.scale ?? 1);
    return (
      <text font-size={size} fill={data.fill ?? '#000'} filter="url(#on-white)">
        {data.text?.split('\n').map((line) => (
          <tspan x="0" dy="1em">
            {line}
          </tspan>
        ))}
      </text>
    );
  }
  return <rect width={Number(data.width) * width} height={Number(data.height) * height} />;
}
