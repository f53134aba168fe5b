package rdmabench.result;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import rdmabench.loop.Marks;

class PeakRateTest {
    private static Marks randomRun(Random random, int count) {
        Marks marks = new Marks(count);
        long nanos = random.nextInt(1000);
        long posted = 0;
        long completed = 0;
        marks.add(nanos, 0, 0);
        for (int i = 0; i < count; i++) {
            nanos += 1 + random.nextInt(1000);
            posted += 1 + random.nextInt(50);
            completed = i == count - 1 ? posted : random.nextLong(completed + 1, posted + 1);
            marks.add(nanos, posted, completed);
        }
        return marks;
    }

    private static double bestOfEveryStretch(Marks marks) {
        double best = 0;
        for (int from = 0; from < marks.count(); from++) {
            for (int to = from + 1; to < marks.count(); to++) {
                best = Math.max(
                        best, (marks.completed(to) - marks.posted(from)) * 1e9 / (marks.nanos(to) - marks.nanos(from)));
            }
        }
        return best;
    }

    @Test
    void equalsTheQuadraticSearch() {
        Random random = new Random(2);
        for (int run = 0; run < 300; run++) {
            Marks marks = randomRun(random, 1 + random.nextInt(200));
            assertThat(PeakRate.messagesPerSecond(List.of(marks)))
                    .isCloseTo(bestOfEveryStretch(marks), withinPercentage(1e-6));
        }
    }

    @Test
    void threadsTogetherLieBetweenTheirAverageAndTheSumOfTheirPeaks() {
        Random random = new Random(3);
        for (int run = 0; run < 100; run++) {
            Marks one = randomRun(random, 100);
            Marks other = randomRun(random, 100);
            long span = Math.max(one.nanos(100), other.nanos(100)) - Math.min(one.nanos(0), other.nanos(0));
            double average = (one.completed(100) + other.completed(100)) * 1e9 / span;
            assertThat(PeakRate.messagesPerSecond(List.of(one, other)))
                    .isBetween(average * 0.999_999, bestOfEveryStretch(one) + bestOfEveryStretch(other));
        }
    }
}
