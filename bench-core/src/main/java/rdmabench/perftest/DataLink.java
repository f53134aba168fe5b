package rdmabench.perftest;

import java.net.InetAddress;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import rdmabench.control.CmDialer;
import rdmabench.endpoint.AddressLink;
import rdmabench.endpoint.CmLink;
import rdmabench.endpoint.Endpoint;
import rdmabench.endpoint.QpAddress;
import rdmabench.verbs.CmId;

/** A test's queue pairs, however they are connected. */
sealed interface DataLink {
    List<QpAddress> addresses();

    /** Takes the peer's {@link #addresses}. */
    void connect(List<QpAddress> remote);

    /** Present where something other than the two ends chose it. */
    default OptionalInt pathMtuBytes() {
        return OptionalInt.empty();
    }

    default void disconnect() {}

    /** Makes the connections between two exchanges of empty keys. */
    static DataLink throughCm(
            Endpoint endpoint, Conversation conversation, SessionSpec spec, Optional<InetAddress> source) {
        CmLink link = new CmLink(endpoint);
        link.watchPeerWith(conversation.channel()::requirePeer);
        if (spec.control().isClient()) {
            conversation.exchangeKey(QpAddress.NONE);
            link.connect(new CmDialer(
                    spec.control().serverAddress(), source, spec.test().path()));
        } else {
            // Clients before 6.29 crash if their first request is rejected, so listening precedes the answer.
            try (CmId server = link.listen(spec.control().listenAddress())) {
                conversation.exchangeKey(QpAddress.NONE);
                link.accept(server);
            }
        }
        conversation.exchangeKey(QpAddress.NONE);
        return new ThroughCm(link);
    }

    /** Connected by hand, from the keys. */
    record ByAddress(AddressLink link) implements DataLink {
        @Override
        public List<QpAddress> addresses() {
            return link.addresses();
        }

        @Override
        public void connect(List<QpAddress> remote) {
            link.connect(remote);
        }
    }

    /** Connected already, so that the keys only name the peer's memory. */
    record ThroughCm(CmLink link) implements DataLink {
        @Override
        public List<QpAddress> addresses() {
            return link.addresses();
        }

        @Override
        public void connect(List<QpAddress> remote) {
            link.aimAt(remote);
        }

        @Override
        public OptionalInt pathMtuBytes() {
            return link.pathMtuBytes();
        }

        @Override
        public void disconnect() {
            link.disconnect();
        }
    }
}
