package rdmabench.cli.log;

import java.util.Iterator;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Text in the shape of perftest's output. */
public final class Logs {
    public static final String RULE = "-".repeat(87) + "\n";
    public static final String WAITING =
            "*".repeat(36) + "\n* Waiting for client to connect... *\n" + "*".repeat(36) + "\n";
    public static final String HEADER =
            " #bytes     #iterations    BW peak[Gb/sec]    BW average[Gb/sec]   MsgRate[Mpps]\n";

    private Logs() {}

    /** Each end's LID and QP number are its number. */
    public static String banner(String title, int local, int remote) {
        String address = " %s address: LID 0x%2$02x QPN 0x%2$04x PSN 0x%2$06x\n";
        return RULE + "                    " + title + " Test\n Dual-port       : OFF\t\tDevice         : mlx5_" + local
                + "\n Number of qps   : 1\t\tTransport type : IB\n Connection type : RC\t\tUsing SRQ      : OFF\n"
                + " Mtu             : 4096[B]\n" + RULE + address.formatted("local", local)
                + address.formatted("remote", remote) + RULE;
    }

    public static String row(int size, double gbps) {
        return String.format(Locale.ROOT, " %d   5000   %.2f   %.2f\t\t %.6f\n", size, gbps, gbps, gbps * 125 / size);
    }

    /** A finished test of 64 KiB writes. */
    public static String writes(int local, int remote, double gbps) {
        return banner("RDMA_Write BW", local, remote) + HEADER + row(65536, gbps) + RULE;
    }

    /** A sweep without its closing rule. */
    public static String sweep(int sizes) {
        return banner("RDMA_Write BW", 1, 2)
                + HEADER
                + IntStream.rangeClosed(1, sizes)
                        .mapToObj(power -> row(1 << power, Math.min(96, 0.04 * (1 << power))))
                        .collect(Collectors.joining());
    }

    /** One line of each text in turn, with its prefix. */
    public static String interleaved(String firstPrefix, String first, String secondPrefix, String second) {
        Iterator<String> a = first.lines().iterator();
        Iterator<String> b = second.lines().iterator();
        StringBuilder text = new StringBuilder();
        while (a.hasNext() || b.hasNext()) {
            text.append(a.hasNext() ? firstPrefix + a.next() + "\n" : "");
            text.append(b.hasNext() ? secondPrefix + b.next() + "\n" : "");
        }
        return text.toString();
    }
}
