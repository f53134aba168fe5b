package rdmabench.cli.rig;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A real {@code sshd} on loopback, with keys of its own, whose sessions run on the ideal NIC. */
public record Sshd(Running process, Path folder, int port) implements AutoCloseable {
    /** {@code settings} are the ideal NIC's, without their prefix. */
    public static Sshd start(Path folder, String settings) throws IOException {
        int port = Ports.next();
        Launch.shell("mkdir -p /run/sshd; cd '" + folder
                        + "'; for key in host user; do ssh-keygen -q -t ed25519 -N '' -f $key; done")
                .run()
                .assertSucceeded();
        Files.writeString(folder.resolve("sshd_config"), """
                ListenAddress 127.0.0.1:%2$d
                HostKey %1$s/host
                AuthorizedKeysFile %1$s/user.pub
                PidFile none
                StrictModes no
                PasswordAuthentication no
                KbdInteractiveAuthentication no
                SetEnv LD_LIBRARY_PATH=%3$s IDEAL_NIC_DIR=%4$s %5$s
                """.formatted(
                        folder,
                        port,
                        System.getenv("LD_LIBRARY_PATH"),
                        System.getenv("IDEAL_NIC_DIR"),
                        settings.replaceAll("(\\w+=)", "IDEAL_NIC_$1")));
        Files.writeString(folder.resolve("known_hosts"), "* " + Files.readString(folder.resolve("host.pub")));
        Files.writeString(folder.resolve("ssh_config"), """
                HostName 127.0.0.1
                Port %2$d
                IdentityFile %1$s/user
                IdentitiesOnly yes
                UserKnownHostsFile %1$s/known_hosts
                """.formatted(folder, port));
        Running process = Launch.of(Launch.Kind.SYSTEM, "/usr/sbin/sshd -D -e -f")
                .with(folder.resolve("sshd_config"))
                .start();
        return new Sshd(process.awaitUntil("listened", () -> Ports.hasTcpListener(port)), folder, port);
    }

    /** For {@code --ssh-command}. It takes every host name to this server. */
    public String client() {
        return "ssh -F " + folder.resolve("ssh_config");
    }

    /** The agents that its sessions have started. */
    public List<ProcessHandle> agents() {
        return ProcessHandle.of(process.pid()).stream()
                .flatMap(ProcessHandle::descendants)
                .filter(each -> each.info().command().orElse("").endsWith("/java"))
                .toList();
    }

    @Override
    public void close() {
        process.close();
    }
}
