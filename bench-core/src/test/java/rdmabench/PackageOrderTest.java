package rdmabench;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.library.GeneralCodingRules;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import rdmabench.model.Fault;
import rdmabench.model.Finding;
import rdmabench.spec.Workload;

/** Data flows one way through the library. */
class PackageOrderTest {
    /** A package may use only those on earlier lines. */
    private static final List<String> LEVELS = List.of(
            "spec",
            "os",
            "verbs",
            "memory ethernet",
            "loop",
            "result",
            "model",
            "inventory diagnosis document",
            "control",
            "endpoint",
            "perftest",
            "agent.protocol",
            "agent.server",
            "agent.client",
            "agent.launch",
            "campaign",
            "check soak fabric");

    private static final Set<String> MAKE_A_FINDING = Set.of(
            Fault.class.getName() + ".on",
            Finding.class.getName() + ".<init>",
            Finding.class.getName() + ".withSeverity");

    private static final JavaClasses LIBRARY = new ClassFileImporter()
            .importUrl(Workload.class.getProtectionDomain().getCodeSource().getLocation());

    private static String[] packages(List<String> levels) {
        return levels.stream()
                .flatMap(level -> Stream.of(level.split(" ")))
                .map(name -> "rdmabench." + name + "..")
                .toArray(String[]::new);
    }

    @Test
    void everyPackageHasALevel() {
        classes().should().resideInAnyPackage(packages(LEVELS)).check(LIBRARY);
    }

    @Test
    void aPackageUsesOnlyEarlierLevels() {
        for (int level = 0; level < LEVELS.size(); level++) {
            for (String own : packages(LEVELS.subList(level, level + 1))) {
                String[] forbidden = Stream.of(packages(LEVELS.subList(level, LEVELS.size())))
                        .filter(other -> !other.equals(own))
                        .toArray(String[]::new);
                noClasses()
                        .that()
                        .resideInAPackage(own)
                        .should()
                        .dependOnClassesThat()
                        .resideInAnyPackage(forbidden)
                        .allowEmptyShould(true)
                        .check(LIBRARY);
            }
        }
    }

    @Test
    void onlyTheNativeLayersTouchTheBindings() {
        noClasses()
                .that()
                .resideOutsideOfPackages(packages(List.of("os verbs memory")))
                .should()
                .dependOnClassesThat()
                .resideInAPackage("rdmabench.bindings..")
                .check(LIBRARY);
    }

    @Test
    void onlyDiagnosisCreatesOrRegradesAFinding() {
        noClasses()
                .that()
                .resideOutsideOfPackages(packages(List.of("model diagnosis")))
                .should()
                .accessTargetWhere(describe(
                        "create or regrade a finding",
                        access ->
                                MAKE_A_FINDING.contains(access.getTargetOwner().getName() + "." + access.getName())))
                .check(LIBRARY);
    }

    @Test
    void theLibraryNeverPrintsOrExits() {
        GeneralCodingRules.NO_CLASSES_SHOULD_ACCESS_STANDARD_STREAMS.check(LIBRARY);
        noClasses()
                .should()
                .callMethod(System.class, "exit", int.class)
                .orShould()
                .callMethod(Runtime.class, "exit", int.class)
                .orShould()
                .callMethod(Runtime.class, "halt", int.class)
                .check(LIBRARY);
    }
}
