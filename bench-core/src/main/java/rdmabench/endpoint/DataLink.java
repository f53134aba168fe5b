package rdmabench.endpoint;

import java.util.List;
import java.util.OptionalInt;

/** An endpoint's queue pairs, however they are connected. */
public sealed interface DataLink permits AddressLink, CmLink {
    /** This end's records, for the caller to carry to the peer. */
    List<QpAddress> addresses();

    /** Takes the peer's {@link #addresses}. The endpoint can then run. */
    ConnectedEndpoint connect(List<QpAddress> remote);

    /** Present where something other than the two ends chose it. */
    default OptionalInt pathMtuBytes() {
        return OptionalInt.empty();
    }

    /** Tells the peer that the connections end, where there is a way to. */
    default void disconnect() {}
}
