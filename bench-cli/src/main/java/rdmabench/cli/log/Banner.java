package rdmabench.cli.log;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The lines between a test's title and its table: the settings, and the addresses of both ends. */
final class Banner {
    private static final String IPV4_GID = "00:00:00:00:00:00:00:00:00:00:255:255:";

    /** The first QP that one end lists. The QP number and the random PSN identify one run of a test. */
    private static final class Address {
        String port = "";
        String qp = "";
    }

    private final Map<String, String> fields = new HashMap<>();
    private final Address local = new Address();
    private final Address remote = new Address();
    private @Nullable Address awaitingGid;

    void take(List<String> words) {
        if (words.size() >= 8 && words.get(1).equals("address:")) {
            // local address: LID 0x05 QPN 0x029e PSN 0x73226b
            Address end = words.getFirst().equals("local") ? local : remote;
            awaitingGid = end.qp.isEmpty() ? end : null;
            if (end.qp.isEmpty()) {
                end.port = "LID " + words.get(3);
                end.qp = words.get(5) + " " + words.get(7);
            }
        } else if (awaitingGid != null && words.size() == 2 && words.getFirst().equals("GID:")) {
            awaitingGid.port = addressOf(words.getLast());
        } else {
            takeFields(words);
        }
    }

    private static String addressOf(String gid) {
        return gid.startsWith(IPV4_GID)
                ? Stream.of(gid.substring(IPV4_GID.length()).split(":", -1))
                        .map(part -> part.length() == 2 && part.startsWith("0") ? part.substring(1) : part)
                        .collect(Collectors.joining("."))
                : "GID " + gid;
    }

    /** A line has one or two fields, each as {@code Label of words : value}. */
    private void takeFields(List<String> words) {
        int start = 0;
        for (int i = 0; i < words.size() - 1; i++) {
            if (i >= start && words.get(i).endsWith(":")) {
                String label = String.join(" ", words.subList(start, i + 1));
                fields.putIfAbsent(label.substring(0, label.length() - 1).strip(), words.get(i + 1));
                start = i + 2;
            }
        }
    }

    Map<String, String> fields() {
        return fields;
    }

    boolean hasAddresses() {
        return !local.qp.isEmpty();
    }

    String localPort() {
        return local.port;
    }

    String remotePort() {
        return remote.port;
    }

    /** Equals the other end's {@link #qpsAsPeerListsThem}. */
    String qps() {
        return local.qp + ">" + remote.qp;
    }

    String qpsAsPeerListsThem() {
        return remote.qp + ">" + local.qp;
    }
}
