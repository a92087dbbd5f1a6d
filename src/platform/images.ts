import { errorMessage } from "../protocol/errors.ts";
import type { ImageBlock } from "../protocol/message.ts";

/** Providers refuse more than this: 2,000 pixels a side once a request has many images, and 5 MB of Base64. */
const MAX_SIDE = 2000;
const MAX_BYTES = 3_500_000;
const MAX_SOURCE_BYTES = 100_000_000;
const SENT_AS_THEY_ARE = ["png", "jpeg", "webp"];

export function isImagePath(path: string): boolean {
  return /\.(png|jpe?g|gif|webp|bmp)$/i.test(path);
}

export async function readImage(path: string, file: Bun.BunFile = Bun.file(path)): Promise<ImageBlock> {
  if (file.size > MAX_SOURCE_BYTES) throw new Error(`${path} is over ${MAX_SOURCE_BYTES / 1e6} MB, too big an image.`);
  return toImageBlock(await file.bytes(), path);
}

/**
 * An image that every provider accepts, scaled down if need be. It is always decoded, because a damaged image in the
 * history would make every later request fail.
 */
export async function toImageBlock(bytes: Uint8Array, name: string = "The image"): Promise<ImageBlock> {
  const fitted = (side: number): Bun.Image =>
    new Bun.Image(bytes).resize(side, side, { fit: "inside", withoutEnlargement: true });
  try {
    const { width, height, format } = await new Bun.Image(bytes).metadata();
    if (SENT_AS_THEY_ARE.includes(format) && Math.max(width, height) <= MAX_SIDE && bytes.length <= MAX_BYTES) {
      await fitted(1).png().bytes();
      return block(format, bytes);
    }
    const lossless = format === "jpeg" ? undefined : await fitted(MAX_SIDE).png().bytes();
    if (lossless && lossless.length <= MAX_BYTES) return block("png", lossless);
    return block("jpeg", await fitted(MAX_SIDE).jpeg({ quality: 75 }).bytes());
  } catch (error) {
    throw new Error(`${name} cannot be read as an image. ${errorMessage(error)}`);
  }
}

function block(format: string, bytes: Uint8Array): ImageBlock {
  return { type: "image", mediaType: `image/${format}`, data: Buffer.from(bytes).toString("base64") };
}
