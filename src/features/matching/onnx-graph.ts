// ONNX's runtime copies a model three times as it loads, and WASM memory never shrinks. Weights that the
// model names as external data are copied once, which saves 250 MB with the multilingual model.
import { PbfReader, PbfWriter } from 'pbf';

/** The name under which the graph asks for the model's file. */
export const WEIGHTS = 'weights';

// Field numbers in onnx.proto.
const MODEL = { graph: 7 };
const GRAPH = { initializer: 5 };
const TENSOR = { rawData: 9, externalData: 13, dataLocation: 14 };
const EXTERNAL = 1;
/** Small tensors hold shapes, which the runtime wants inside the graph. */
const MIN_EXTERNAL_BYTES = 1024;

/** A protobuf message with each `field` replaced by what `write` makes of its bytes. */
function replaceField(
  message: Uint8Array,
  field: number,
  write: (value: Uint8Array, writer: PbfWriter) => void,
): Uint8Array {
  const reader = new PbfReader(message);
  const kept: Uint8Array[] = [];
  const writer = new PbfWriter();
  while (reader.pos < message.length) {
    const start = reader.pos;
    const key = reader.readVarint();
    if (key >> 3 === field) write(reader.readBytes(), writer);
    else {
      reader.skip(key);
      kept.push(message.subarray(start, reader.pos));
    }
  }
  // Ours go last, since the last value of a field counts.
  return Buffer.concat([...kept, writer.finish()]);
}

/** The model without its weights, for which it points into `file`. */
export function graphOf(file: Uint8Array): Uint8Array {
  const pointTo = (data: Uint8Array, writer: PbfWriter): void => {
    if (data.length < MIN_EXTERNAL_BYTES) return writer.writeBytesField(TENSOR.rawData, data);
    const offset = data.byteOffset - file.byteOffset;
    for (const entry of Object.entries({ location: WEIGHTS, offset, length: data.length })) {
      writer.writeMessage(
        TENSOR.externalData,
        ([key, value]) => {
          writer.writeStringField(1, key);
          writer.writeStringField(2, String(value));
        },
        entry,
      );
    }
    writer.writeVarintField(TENSOR.dataLocation, EXTERNAL);
  };
  const lighten = (graph: Uint8Array): Uint8Array =>
    replaceField(graph, GRAPH.initializer, (tensor, writer) =>
      writer.writeBytesField(GRAPH.initializer, replaceField(tensor, TENSOR.rawData, pointTo)),
    );
  return replaceField(file, MODEL.graph, (graph, writer) =>
    writer.writeBytesField(MODEL.graph, lighten(graph)),
  );
}
