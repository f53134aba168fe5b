package rdmabench.endpoint;

import rdmabench.memory.RegisteredBuffer;
import rdmabench.verbs.Rotation;

/** The frames that a raw Ethernet end sends, in their order. A forwarder also receives into them. */
record FrameRing(RegisteredBuffer buffer, long slotBytes, int slots) {
    Rotation rotation() {
        return new Rotation(buffer.memory().address(), slotBytes, slots);
    }

    int localKey() {
        return buffer.region().localKey();
    }
}
