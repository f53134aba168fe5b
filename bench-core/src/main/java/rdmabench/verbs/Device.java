package rdmabench.verbs;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import rdmabench.bindings.libc.libc_h;
import rdmabench.bindings.rdma.ibv_context;
import rdmabench.bindings.rdma.ibv_device;
import rdmabench.bindings.rdma.ibv_device_attr;
import rdmabench.bindings.rdma.ibv_gid_entry;
import rdmabench.bindings.rdma.ibv_port_attr;
import rdmabench.bindings.rdma.rdma_h;
import rdmabench.bindings.rdma.verbs_context;
import rdmabench.os.Convention;
import rdmabench.os.NativeCallException;
import rdmabench.os.NativeFunction;
import rdmabench.os.RawMemory;
import rdmabench.os.RunException;
import rdmabench.spec.Gid;

/** An open RDMA device. */
public final class Device extends Handle {
    private final boolean borrowed;

    private Device(long context, boolean borrowed) {
        super(context);
        this.borrowed = borrowed;
    }

    /** A context that librdmacm opened, and keeps open. */
    static Device borrow(long context) {
        return new Device(context, true);
    }

    /** The devices of this host, in the library's order. */
    public static List<String> names() {
        return withDevices(devices -> List.copyOf(devices.keySet()));
    }

    public static Device open(String name) {
        return withDevices(devices -> {
            Long device = devices.get(name);
            if (device == null) {
                throw new RunException("IB device " + name + " not found; this host has "
                        + (devices.isEmpty() ? "none" : String.join(", ", devices.keySet())));
            }
            try {
                return new Device(Verb.IBV_OPEN_DEVICE.call(device), false);
            } catch (NativeCallException e) {
                throw e.because("cannot open " + name + "; check the permissions in /dev/infiniband");
            }
        });
    }

    private static <T> T withDevices(Function<Map<String, Long>, T> action) {
        Libraries.requireInstalled();
        long list;
        try {
            list = Verb.IBV_GET_DEVICE_LIST.call(0);
        } catch (NativeCallException e) {
            if (e.errno() != libc_h.ENOSYS()) {
                throw e;
            }
            // The kernel's RDMA support is not loaded, so there is no device.
            return action.apply(Map.of());
        }
        try {
            Map<String, Long> devices = new LinkedHashMap<>();
            for (long slot = list; RawMemory.getLong(slot) != 0; slot += Long.BYTES) {
                devices.put(nameOf(RawMemory.getLong(slot)), RawMemory.getLong(slot));
            }
            return action.apply(devices);
        } finally {
            Verb.IBV_FREE_DEVICE_LIST.call(list);
        }
    }

    private static String nameOf(long device) {
        return RawMemory.getString(Verb.IBV_GET_DEVICE_NAME.call(device));
    }

    private long device() {
        return RawMemory.getLong(address() + ibv_context.device$offset());
    }

    ProviderOps ops() {
        return new ProviderOps(address());
    }

    public String name() {
        return nameOf(device());
    }

    public boolean isIwarp() {
        return RawMemory.getInt(device() + ibv_device.transport_type$offset()) == rdma_h.IBV_TRANSPORT_IWARP();
    }

    public int completionVectors() {
        return RawMemory.getInt(address() + ibv_context.num_comp_vectors$offset());
    }

    /** A file descriptor that is readable while an {@link AsyncEvent} is waiting. */
    public int eventDescriptor() {
        return RawMemory.getInt(address() + ibv_context.async_fd$offset());
    }

    public DeviceAttributes attributes() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment attr = ibv_device_attr.allocate(arena);
            Verb.IBV_QUERY_DEVICE.call(address(), attr.address());
            return DeviceAttributes.of(attr);
        }
    }

    public PortAttributes port(int port) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment attr = ibv_port_attr.allocate(arena);
            // The exported function fills only the fields of the oldest {@code ibv_port_attr}.
            Optional<NativeFunction> whole =
                    ops().findExtended("ibv_query_port", verbs_context.query_port$offset(), Convention.ERROR_NUMBER);
            if (whole.isPresent()) {
                whole.get().call(address(), port, attr.address(), attr.byteSize());
            } else {
                Verb.IBV_QUERY_PORT.call(address(), port, attr.address());
            }
            return PortAttributes.of(attr);
        }
    }

    /** The slots of the port's GID table that are in use. */
    public List<GidEntry> gids(int port) {
        List<GidEntry> entries = new ArrayList<>();
        int slots = port(port).gidTableLength();
        for (int index = 0; index < slots; index++) {
            gid(port, index).ifPresent(entries::add);
        }
        return entries;
    }

    /** Empty for an unused slot. */
    public Optional<GidEntry> gid(int port, int index) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment entry = ibv_gid_entry.allocate(arena);
            Verb._IBV_QUERY_GID_EX.call(address(), port, index, entry.address(), 0, entry.byteSize());
            Gid gid = Gid.of(ibv_gid_entry.gid(entry).toArray(ValueLayout.JAVA_BYTE));
            return gid.isEmpty()
                    ? Optional.empty()
                    : Optional.of(new GidEntry(index, gid, gidType(ibv_gid_entry.gid_type(entry))));
        } catch (NativeCallException e) {
            if (e.errno() != libc_h.ENODATA()) {
                throw e;
            }
            return Optional.empty();
        }
    }

    private static GidEntry.Type gidType(int code) {
        if (code == rdma_h.IBV_GID_TYPE_ROCE_V2()) {
            return GidEntry.Type.ROCE_V2;
        }
        return code == rdma_h.IBV_GID_TYPE_ROCE_V1() ? GidEntry.Type.ROCE_V1 : GidEntry.Type.INFINIBAND;
    }

    public int pkey(int port, int index) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment pkey = arena.allocate(Short.BYTES);
            Verb.IBV_QUERY_PKEY.call(address(), port, index, pkey.address());
            return Short.toUnsignedInt(pkey.asByteBuffer().getShort());
        }
    }

    public ProtectionDomain allocateProtectionDomain() {
        return new ProtectionDomain(this, Remedies.create(Verb.IBV_ALLOC_PD, address()), () -> {});
    }

    public CompletionChannel createCompletionChannel(int vector) {
        return new CompletionChannel(Remedies.create(Verb.IBV_CREATE_COMP_CHANNEL, address()), vector);
    }

    /** A CQ for busy polling. It has no completion channel. */
    public CompletionQueue createCompletionQueue(int entries) {
        return CompletionQueue.create(this, entries, null, null);
    }

    public XrcDomain openXrcDomain() {
        return XrcDomain.open(this);
    }

    @Override
    void destroy() {
        if (!borrowed) {
            Verb.IBV_CLOSE_DEVICE.call(address());
        }
    }
}
