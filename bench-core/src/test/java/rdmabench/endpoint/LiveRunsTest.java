package rdmabench.endpoint;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import rdmabench.os.Resource;

class LiveRunsTest {
    private int collections;

    @Test
    void garbageIsCollectedOnlyWhileNoRunIsLive() {
        LiveRuns runs = new LiveRuns(() -> collections++);
        Resource first = runs.enter();
        Resource second = runs.enter();
        first.close();
        runs.enter().close();
        assertThat(collections).isEqualTo(1);

        second.close();
        runs.enter().close();
        assertThat(collections).isEqualTo(2);
    }
}
