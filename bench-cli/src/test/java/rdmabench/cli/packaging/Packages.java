package rdmabench.cli.packaging;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import rdmabench.cli.rig.Launch;

/** The packages that {@code scripts/build} left. */
final class Packages {
    private Packages() {}

    static Path endingIn(String suffix) throws IOException {
        try (Stream<Path> files = Files.list(Launch.ROOT.resolve("bench-cli/target"))) {
            return files.filter(file -> file.toString().endsWith(suffix))
                    .findFirst()
                    .orElseThrow();
        }
    }

    /** Unpacks the archive read-only under a name with a space, and returns its top folder. */
    static Path unpack(Path folder) throws IOException {
        Path place = Files.createDirectory(folder.resolve("my tools"));
        Launch.shell("tar -C \"$1\" -xf \"$2\"; chmod -R a-w \"$1\"; chmod a+rx \"$1/..\"")
                .with("sh", place, endingIn(".tar.gz"))
                .run()
                .assertSucceeded();
        return place.resolve("rdmabench");
    }

    /** Unpacks the Debian package, and returns its {@code usr} folder. */
    static Path unpackDeb(Path folder) throws IOException {
        Path root = folder.resolve("deb");
        Launch.of(Launch.Kind.SYSTEM, "dpkg-deb --extract")
                .with(endingIn(".deb"), root)
                .run()
                .assertSucceeded();
        return root.resolve("usr");
    }
}
