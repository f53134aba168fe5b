package rdmabench.endpoint;

import rdmabench.memory.RegisteredBuffer;

/** The memory of one queue pair. */
record Areas(RegisteredBuffer buffer, long localOffset, long exposedOffset, int localKey) {
    long local() {
        return buffer.memory().address() + localOffset;
    }

    long exposed() {
        return buffer.memory().address() + exposedOffset;
    }
}
