package rdmabench.agent.launch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalInt;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import rdmabench.spec.InvalidSpecException;

class HostListTest {
    @TempDir
    Path folder;

    private static List<String> names(HostList list) {
        return list.hosts().stream().map(Host::name).toList();
    }

    private HostList read(String text) throws IOException {
        return new HostList().read(Files.writeString(folder.resolve("hosts"), text));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            gpu[08-11]          | gpu08 gpu09 gpu10 gpu11
            n[9-10],login       | n9 n10 login
            n[1,3-4]-ib, m7     | n1-ib n3-ib n4-ib m7
            r[1-2]n[01-02]      | r1n01 r1n02 r2n01 r2n02
            a,b,A,a             | a b
            192.0.2.[1-2]:7000  | 192.0.2.1:7000 192.0.2.2:7000
            [::1]:7000,root@n1  | [::1]:7000 root@n1
            """)
    void expandsLists(String list, String expected) {
        assertThat(names(new HostList().add(list))).containsExactly(expected.split(" ", -1));
    }

    @Test
    void splitsAnAddressFromItsPort() {
        assertThat(new HostList().add("n1:7000 [2001:db8::1]:7001 2001:db8::2").hosts())
                .containsExactly(
                        new Host("n1:7000", "n1", OptionalInt.of(7000)),
                        new Host("[2001:db8::1]:7001", "2001:db8::1", OptionalInt.of(7001)),
                        new Host("2001:db8::2", "2001:db8::2", OptionalInt.empty()));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            -oProxyCommand=x     | not a host name
            $(reboot)            | not a host name
            /etc/hosts           | not a host name
            n[1-4                | not a host name
            n1 8                 | not a host name
            n1:ssh               | not a host name
            n1:70000             | between 1 and 65535
            n[4-1]               | runs backwards
            n[a-c]               | not a range
            n[1-999999999]       | more than 4096 hosts
            """)
    void refusesWhatIsNoList(String list, String cause) {
        assertThatThrownBy(() -> new HostList().add(list))
                .isInstanceOf(InvalidSpecException.class)
                .hasMessageContaining(cause);
    }

    @Test
    void readsAFileAsPeopleWriteIt() throws IOException {
        assertThat(
                        names(
                                read(
                                        "\uFEFF# rack 1\r\n\r\n  gpu01 slots=8 max_slots=8\r\ngpu[02-03]\tslots = 4 # new\r\ngpu01\r\ngpu04\u00a0\rgpu05,gpu06")))
                .containsExactly("gpu01", "gpu02", "gpu03", "gpu04", "gpu05", "gpu06");
    }

    @Test
    void namesTheCauseOfABadFile() {
        assertThatThrownBy(() -> read("a\n\nb=c\n")).hasMessageContaining("line 3: 'b=c' is not a host name");
        assertThatThrownBy(() -> read("# none\n")).hasMessageContaining("names no host");
        assertThatThrownBy(() -> read("a\0\n\0")).hasMessageContaining("UTF-16");
        assertThatThrownBy(() -> read("n[1-4000]\n".repeat(1000))).hasMessageContaining("counting repeats");
        assertThatThrownBy(() -> new HostList().read(folder.resolve("absent"))).hasMessageContaining("no such file");
    }
}
