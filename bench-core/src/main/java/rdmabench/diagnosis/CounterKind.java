package rdmabench.diagnosis;

import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a port counter counts, by the names that each driver gives it in sysfs. Any other name is not understood. */
public enum CounterKind {
    /** Data that arrived damaged. */
    DAMAGE,
    FLAP,
    /** Packets that were lost, or sent again. */
    LOSS,
    RETRIES_EXCEEDED,
    DISCARD,
    RECEIVER_NOT_READY,
    /** ECN marks and congestion notifications. */
    ECN,
    /** Time for which the port had data, but no credit to send it. */
    WAIT,
    PACKETS;

    /** A driver, a kind, and names with commas between them. */
    private static final String TABLE = """
        all     | DAMAGE             | symbol_error, port_rcv_errors, port_rcv_remote_physical_errors, link_error_recovery
        all     | DAMAGE             | local_link_integrity_errors, excessive_buffer_overrun_errors, rx_crc_errors
        all     | FLAP               | link_downed
        all     | DISCARD            | port_xmit_discards, port_xmit_constraint_errors, port_rcv_constraint_errors
        all     | WAIT               | port_xmit_wait
        all     | PACKETS            | port_xmit_packets, port_rcv_packets
        mlx5    | DAMAGE             | rx_icrc_encapsulated
        mlx5    | LOSS               | out_of_sequence, packet_seq_err, implied_nak_seq_err, local_ack_timeout_err, roce_adp_retrans
        mlx5    | RETRIES_EXCEEDED   | req_transport_retries_exceeded
        mlx5    | RECEIVER_NOT_READY | out_of_buffer, rnr_nak_retry_err, req_rnr_retries_exceeded
        mlx5    | ECN                | np_ecn_marked_roce_packets, np_cnp_sent, rp_cnp_handled
        bnxt_re | LOSS               | to_retransmits, seq_err_naks_rcvd, oos_drop_count
        bnxt_re | RETRIES_EXCEEDED   | max_retry_exceeded
        bnxt_re | DISCARD            | rx_roce_discards, tx_roce_discards, rx_roce_errors
        bnxt_re | RECEIVER_NOT_READY | rnr_naks_rcvd, rx_out_of_buffer
        bnxt_re | ECN                | rx_ecn_marked_pkts, rx_cnp_pkts, tx_cnp_pkts
        bnxt_re | PACKETS            | tx_pkts, rx_pkts
        ionic   | LOSS               | tx_rdma_retx_pkts, tx_rdma_ack_timeout, req_rx_pkt_seq_err, resp_rx_outouf_seq
            ionic   | LOSS               | req_rx_impl_nak_seq_err
        ionic   | RETRIES_EXCEEDED   | req_tx_retry_excd_err
        ionic   | RECEIVER_NOT_READY | resp_rx_outof_buf
        ionic   | ECN                | rx_rdma_ecn_pkts, rx_rdma_cnp_pkts, tx_rdma_cnp_pkts
        ionic   | PACKETS            | rx_rdma_ucast_pkts, tx_rdma_ucast_pkts
        efa     | LOSS               | retrans_pkts, retrans_timeout_events
        efa     | RETRIES_EXCEEDED   | unresponsive_remote_events
        efa     | DISCARD            | rx_drops
        hfi1    | LOSS               | RcResend, RcTimeOut, RcSeqNak
        hfi1    | DISCARD            | PktDrop
        hfi1    | RECEIVER_NOT_READY | RnrNak
        irdma   | DAMAGE             | CRC errors
            irdma   | LOSS               | RetransSegs, tcpRetransSegs, Nak Sequence Error, Nak Sequence Error Implied, RTO
        irdma   | DISCARD            | ip4InDiscards, ip6InDiscards
        irdma   | RECEIVER_NOT_READY | RNR sent, RNR received
        irdma   | ECN                | RxECNMrkd, cnpSent, cnpHandled
        cxgb4   | LOSS               | ip4RetransSegs, ip6RetransSegs
        cxgb4   | PACKETS            | ip4InSegs, ip4OutSegs, ip6InSegs, ip6OutSegs
        rxe     | LOSS               | out_of_seq_request, rcvd_seq_err
        rxe     | RETRIES_EXCEEDED   | retry_exceeded_err
        rxe     | RECEIVER_NOT_READY | send_rnr_err, rcvd_rnr_err, retry_rnr_exceeded_err
        rxe     | PACKETS            | sent_pkts, rcvd_pkts
        """;

    private static final Map<String, CounterKind> BY_NAME = TABLE.lines()
            .map(line -> line.split(" *\\| *", 3))
            .flatMap(row -> Stream.of(row[2].split(", ", -1)).map(name -> Map.entry(name, valueOf(row[1]))))
            .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, Map.Entry::getValue));

    /** Empty for a name that is not understood. */
    public static Optional<CounterKind> of(String name) {
        return Optional.ofNullable(BY_NAME.get(name));
    }

    public boolean includes(String name) {
        return BY_NAME.get(name) == this;
    }
}
