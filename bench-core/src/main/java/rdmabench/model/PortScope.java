package rdmabench.model;

import java.util.Collection;
import java.util.List;
import java.util.Optional;

/**
 * The ports that the user asked to judge.
 *
 * @param named the ports given with {@code -d}; empty for every port
 * @param like the good host given with {@code --like}
 */
public record PortScope(List<PortChoice> named, Optional<Inventory> like) {
    public static final PortScope ALL = new PortScope(List.of(), Optional.empty());

    /** Whether the port is in scope: {@code -d} names it, or there is no {@code -d}. */
    public boolean allows(LinkEnd end) {
        return named.isEmpty() || names(end);
    }

    /** As if {@code -d} had named these ports. */
    public PortScope only(Collection<LinkEnd> ports) {
        return new PortScope(
                ports.stream()
                        .map(end ->
                                PortChoice.of(end.adapter().name(), end.port().number()))
                        .distinct()
                        .toList(),
                like);
    }

    /** Whether {@code -d} names the port. */
    public boolean names(LinkEnd end) {
        return named.stream()
                .anyMatch(
                        choice -> choice.allows(end.adapter().name(), end.port().number()));
    }
}
