package rdmabench.verbs;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Optional;
import java.util.stream.Stream;
import rdmabench.bindings.rdma.ibv_async_event;
import rdmabench.bindings.rdma.rdma_h;

/**
 * An asynchronous event of a device or one of its ports.
 *
 * @param port 0 for the whole device
 */
public record AsyncEvent(Type type, int port) {
    /** The events that are not about a queue. */
    public enum Type {
        PORT_DOWN(rdma_h.IBV_EVENT_PORT_ERR()),
        PORT_ACTIVE(rdma_h.IBV_EVENT_PORT_ACTIVE()),
        GID_CHANGE(rdma_h.IBV_EVENT_GID_CHANGE()),
        LID_CHANGE(rdma_h.IBV_EVENT_LID_CHANGE()),
        PKEY_CHANGE(rdma_h.IBV_EVENT_PKEY_CHANGE()),
        SUBNET_MANAGER_CHANGE(rdma_h.IBV_EVENT_SM_CHANGE()),
        DEVICE_FATAL(rdma_h.IBV_EVENT_DEVICE_FATAL());

        private final int code;

        Type(int code) {
            this.code = code;
        }
    }

    /** Takes the device's next event, and blocks if there is none. Empty for an event about a queue. */
    public static Optional<AsyncEvent> take(Device device) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment event = ibv_async_event.allocate(arena);
            Verb.IBV_GET_ASYNC_EVENT.call(device.address(), event.address());
            int code = ibv_async_event.event_type(event);
            int port = ibv_async_event.element.port_num(ibv_async_event.element(event));
            Verb.IBV_ACK_ASYNC_EVENT.call(event.address());
            return Stream.of(Type.values())
                    .filter(type -> type.code == code)
                    .findFirst()
                    .map(type -> new AsyncEvent(type, type == Type.DEVICE_FATAL ? 0 : port));
        }
    }
}
