import { filePath } from '../state/api.ts';
import { useReply } from '../state/use-reply.ts';

export const isPicture = (path: string): boolean => /\.(?:png|jpe?g|gif|webp|avif|svg|ico)$/i.test(path);

/** One of a skill's own pictures. As a `data:` image, an SVG can neither run nor load anything. */
export function Picture({ skill, path, alt }: { skill: string; path: string; alt: string }) {
  const { data } = useReply(filePath(skill, path), { read: dataUrlOf });
  return data ? <img class="picture" src={data} alt={alt} /> : <span class="muted">{alt}</span>;
}

async function dataUrlOf(response: Response): Promise<string> {
  const reader = new FileReader();
  reader.readAsDataURL(await response.blob());
  await new Promise((done) => (reader.onloadend = done));
  return reader.result as string;
}
