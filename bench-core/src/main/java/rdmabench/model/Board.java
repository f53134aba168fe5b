package rdmabench.model;

import java.util.Optional;

/**
 * A model of card. One chip is sold on boards of several speeds, so the chip's part number is not enough.
 *
 * @param id see {@link AdapterInfo#boardId}
 */
public record Board(int vendorId, int partId, Optional<String> id) {
    /** Whether the two can be the same model. A document of an older release has no board ID. */
    public boolean mayBe(Board other) {
        return vendorId == other.vendorId
                && partId == other.partId
                && (id.isEmpty() || other.id.isEmpty() || id.equals(other.id));
    }

    @Override
    public String toString() {
        return id.orElse("part " + partId);
    }
}
