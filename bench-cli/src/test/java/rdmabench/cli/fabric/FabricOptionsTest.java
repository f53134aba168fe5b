package rdmabench.cli.fabric;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import rdmabench.cli.check.Judged;
import rdmabench.cli.rig.Launch;

class FabricOptionsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --hosts a                               | at least two hosts
            --hosts a,a                             | at least two hosts
            --hosts=-oProxyCommand=x,b              | not a host name
            --hosts a:4,b:4                         | needs --launch none
            --hosts a,b --parallel 0                | --parallel
            --hosts a,b --pattern ring              | --pattern
            --hosts a,b --launch mpi                | --launch
            --hosts a,b --sl 16                     | --sl
            --hosts-file /nonexistent               | no such file
            """)
    void wrongUsageIsNamedBeforeAnythingStarts(String line, String cause) {
        Launch.inProcess("fabric --ssh-command false " + line).run().assertFailed(2, cause);
    }

    @Test
    void hostsThatCannotBeReachedAreEachReported() {
        Judged run = Judged.run(Launch.inProcess("fabric --pattern all-pairs --hosts a,b --ssh-command false"))
                .assertCouldNotRun("2 of 2 hosts");
        assertThat(run.failures()).containsExactly("host-lost", "host-lost");
    }
}
