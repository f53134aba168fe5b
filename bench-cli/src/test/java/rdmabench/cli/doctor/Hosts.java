package rdmabench.cli.doctor;

import java.util.stream.Collectors;
import java.util.stream.Stream;
import rdmabench.cli.rig.DescribedHost;

/** Short forms of described hosts. */
final class Hosts {
    private Hosts() {}

    /** Each argument is one {@code [[ports]]} table: the devices' names, then a colon and keys with semicolons between. */
    static DescribedHost of(String... tables) {
        return DescribedHost.of(Stream.of(tables).map(Hosts::table).collect(Collectors.joining("\n")));
    }

    static String table(String text) {
        String[] parts = text.split(":", 2);
        return "[[ports]]\nnames = ['" + parts[0].replace(" ", "', '") + "']\n"
                + (parts.length == 1 ? "" : parts[1].replace(';', '\n')) + "\n";
    }
}
