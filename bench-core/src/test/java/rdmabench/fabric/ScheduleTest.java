package rdmabench.fabric;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import rdmabench.campaign.DirectedPair;
import rdmabench.campaign.Port;

class ScheduleTest {
    @Property(tries = 100, seed = "1")
    void allPairsMeetOnceInRoundsOfDisjointPairs(
            @ForAll @IntRange(min = 2, max = 40) int hosts,
            @ForAll @IntRange(min = 1, max = 4) int rails,
            @ForAll @IntRange(min = 1, max = 30) int parallel) {
        Schedule schedule = new Schedule(IntStream.range(0, rails)
                .mapToObj(rail -> IntStream.range(0, hosts)
                        .mapToObj(host -> new Port(host, "rail" + rail, null))
                        .toList())
                .toList());
        List<Set<Port>> met = new ArrayList<>();
        for (int round = 0; round < schedule.rounds(FabricSpec.Layout.ALL_PAIRS); round++) {
            Set<Port> busy = new HashSet<>();
            for (List<DirectedPair> batch :
                    Schedule.batches(schedule.round(FabricSpec.Layout.ALL_PAIRS, round), parallel)) {
                assertThat(batch.size()).isBetween(1, parallel);
                assertThat(parallel < rails || batch.size() % rails == 0)
                        .as("a host's ports run together")
                        .isTrue();
                for (DirectedPair pair : batch) {
                    assertThat(busy.add(pair.from()) && busy.add(pair.to())).isTrue();
                    assertThat(pair.from().rail).isEqualTo(pair.to().rail);
                    met.add(Set.of(pair.from(), pair.to()));
                }
            }
        }
        assertThat(new HashSet<>(met).size()).isEqualTo(met.size()).isEqualTo(rails * hosts * (hosts - 1) / 2);
    }
}
