package rdmabench.model;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collector;
import java.util.stream.Collectors;

/** Grouping that keeps the order, so that findings and reports are the same from run to run. */
public final class Groups {
    private Groups() {}

    /** The groups are in the order of their first items. */
    public static <T, K> Collector<T, ?, Map<K, List<T>>> by(Function<? super T, ? extends K> key) {
        return Collectors.groupingBy(key, LinkedHashMap::new, Collectors.toList());
    }
}
