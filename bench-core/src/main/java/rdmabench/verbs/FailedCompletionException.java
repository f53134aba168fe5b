package rdmabench.verbs;

import java.lang.foreign.MemorySegment;
import java.util.Map;
import rdmabench.bindings.rdma.ibv_wc;
import rdmabench.bindings.rdma.rdma_h;
import rdmabench.os.Jit;
import rdmabench.os.RawMemory;
import rdmabench.os.RunException;

/** A request that completed with an error. */
public final class FailedCompletionException extends RunException {
    private static final Map<Integer, String> CAUSES = Map.ofEntries(
            Map.entry(
                    rdma_h.IBV_WC_LOC_LEN_ERR(),
                    "IBV_WC_LOC_LEN_ERR: a message is longer than its buffer; both ends need the same message size"),
            Map.entry(rdma_h.IBV_WC_LOC_QP_OP_ERR(), "IBV_WC_LOC_QP_OP_ERR: the device does not support this request"),
            Map.entry(
                    rdma_h.IBV_WC_LOC_PROT_ERR(),
                    "IBV_WC_LOC_PROT_ERR: the device cannot reach the local buffer; check the IOMMU and PCIe ACS"),
            Map.entry(
                    rdma_h.IBV_WC_WR_FLUSH_ERR(),
                    "IBV_WC_WR_FLUSH_ERR: the queue pair was shut down, because the link went down, the peer disconnected or it sent a bad request"),
            Map.entry(
                    rdma_h.IBV_WC_BAD_RESP_ERR(),
                    "IBV_WC_BAD_RESP_ERR: the peer's answer was malformed; check that both ends use the same MTU"),
            Map.entry(
                    rdma_h.IBV_WC_LOC_ACCESS_ERR(),
                    "IBV_WC_LOC_ACCESS_ERR: the peer wrote outside the buffer; both ends need the same message size"),
            Map.entry(
                    rdma_h.IBV_WC_REM_INV_REQ_ERR(),
                    "IBV_WC_REM_INV_REQ_ERR: the peer refused the request; both ends need the same test, message size and MTU"),
            Map.entry(
                    rdma_h.IBV_WC_REM_ACCESS_ERR(),
                    "IBV_WC_REM_ACCESS_ERR: the peer's buffer is too small or not open to this operation; both ends need the same test and message size"),
            Map.entry(
                    rdma_h.IBV_WC_REM_OP_ERR(), "IBV_WC_REM_OP_ERR: the peer's device could not reach its own buffer"),
            Map.entry(
                    rdma_h.IBV_WC_RETRY_EXC_ERR(),
                    "IBV_WC_RETRY_EXC_ERR: the peer did not answer; it has exited, the link is down, or the path drops RDMA packets (check the GID, MTU, P_Key and UDP port 4791)"),
            Map.entry(
                    rdma_h.IBV_WC_RNR_RETRY_EXC_ERR(), "IBV_WC_RNR_RETRY_EXC_ERR: the peer posted no receive in time"),
            Map.entry(rdma_h.IBV_WC_FATAL_ERR(), "IBV_WC_FATAL_ERR: the device failed; see the kernel log"),
            Map.entry(rdma_h.IBV_WC_GENERAL_ERR(), "IBV_WC_GENERAL_ERR: the device gave no cause; see the kernel log"));

    private final int status;

    private FailedCompletionException(String message, int status) {
        super(message);
        this.status = status;
    }

    @Jit.Cold
    static FailedCompletionException of(long entry) {
        MemorySegment completion = RawMemory.view(entry, ibv_wc.sizeof());
        int status = ibv_wc.status(completion);
        return new FailedCompletionException(
                "ibv_poll_cq: a request on QP " + ibv_wc.qp_num(completion) + " completed with status " + status
                        + " (vendor code 0x" + Integer.toHexString(ibv_wc.vendor_err(completion)) + "), "
                        + CAUSES.getOrDefault(status, "an unusual error; see the kernel log"),
                status);
    }

    /** The {@code ibv_wc_status}. */
    public int status() {
        return status;
    }

    @Override
    public boolean suspects(Suspect suspect) {
        return suspect == Suspect.UNREACHABLE_PEER && status == rdma_h.IBV_WC_RETRY_EXC_ERR();
    }
}
