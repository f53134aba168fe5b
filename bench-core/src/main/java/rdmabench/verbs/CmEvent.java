package rdmabench.verbs;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import rdmabench.bindings.rdma.rdma_cm_event;
import rdmabench.bindings.rdma.rdma_conn_param;
import rdmabench.bindings.rdma.rdma_ud_param;
import rdmabench.os.RawMemory;

/**
 * A copy of an RDMA CM event.
 *
 * @param id the native id that it concerns; for a connection request, a new one
 * @param offer the peer's depths, as this side should see them; zeros for datagram ids
 * @param datagram where to send, for datagram and multicast events only
 */
record CmEvent(int type, int status, long id, CmId.Offer offer, Optional<CmId.DatagramPeer> datagram) {
    static CmEvent copyOf(long address, boolean datagrams) {
        MemorySegment event = RawMemory.view(address, rdma_cm_event.sizeof());
        MemorySegment param = rdma_cm_event.param(event);
        CmId.Offer offer = new CmId.Offer(0, 0, 0);
        Optional<CmId.DatagramPeer> datagram = Optional.empty();
        if (datagrams) {
            datagram = Optional.of(new CmId.DatagramPeer(
                    Route.readFrom(rdma_ud_param.ah_attr(param)),
                    rdma_ud_param.qp_num(param),
                    rdma_ud_param.qkey(param)));
        } else {
            offer = new CmId.Offer(
                    Byte.toUnsignedInt(rdma_conn_param.responder_resources(param)),
                    Byte.toUnsignedInt(rdma_conn_param.initiator_depth(param)),
                    rdma_conn_param.retry_count(param),
                    privateData(param));
        }
        return new CmEvent(
                rdma_cm_event.event(event),
                rdma_cm_event.status(event),
                rdma_cm_event.id(event).address(),
                offer,
                datagram);
    }

    String describe() {
        return RawMemory.getString(Verb.RDMA_EVENT_STR.call(type)) + " (status " + status + ")";
    }

    /** InfiniBand pads it with zeros. */
    private static String privateData(MemorySegment param) {
        byte[] bytes = RawMemory.view(
                        rdma_conn_param.private_data(param).address(),
                        Byte.toUnsignedInt(rdma_conn_param.private_data_len(param)))
                .toArray(ValueLayout.JAVA_BYTE);
        return new String(bytes, StandardCharsets.ISO_8859_1).replace("\0", "");
    }
}
