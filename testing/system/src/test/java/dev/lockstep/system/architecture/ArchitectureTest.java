package dev.lockstep.system.architecture;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaModifier;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Holds the code to the map in docs/architecture.md. */
class ArchitectureTest {
    /** A module's folder, its packages under dev.lockstep, and the modules that it may import besides delta-format. */
    private static final String MODULES = """
            delta-format          | format                  |
            spi                   | spi                     |
            expressions           | expressions             | spi
            plan                  | plan                    | spi expressions
            sql                   | sql                     | spi expressions plan common/mysql-ddl
            flow-transaction      | transaction             |
            operators             | operators               | spi expressions plan flow-transaction
            revisions             | revisions               |
            flow-core             | core                    | spi expressions plan sql flow-transaction operators revisions
            common/mysql-ddl      | mysql.ddl               |
            common/postgres-client | postgres.client        | spi
            sources/database      | database                | spi
            sources/debezium      | debezium.engine         | spi sources/database
            sources/postgres      | debezium postgres.source | spi sources/database common/postgres-client
            sources/mysql         | debezium.mysql mysql.source | spi sources/database sources/debezium common/mysql-ddl
            sources/debezium-json | debezium.json           | spi common/mysql-ddl
            sources/kafka         | kafka.source            | spi sources/debezium-json clients/kafka
            clients/kafka         | kafka.consumer          | spi
            sinks/kafka           | kafka                   | spi clients/kafka
            sinks/postgres        | jdbc postgres.sink      | spi common/postgres-client
            servers/access        | access                  | flow-core revisions plan
            servers/http          | http                    | servers/access flow-core revisions spi plan operators flow-transaction
            servers/flight        | flight                  | servers/access flow-core revisions spi plan expressions
            runtimes/flink        | flink                   | flow-core spi expressions plan sql flow-transaction operators \
                                                              sources/debezium-json sources/kafka clients/kafka sinks/kafka
            cli                   | cli                     | flow-core revisions spi servers/access servers/http servers/flight sources/debezium-json
            testing/connector-kit | kit                     | spi flow-core revisions
            """;

    private static final int MAX_FILES_IN_A_PACKAGE = 30;

    private record Module(String name, List<String> packages, List<String> mayImport) {
        static final List<Module> ALL = MODULES.lines()
                .map(line -> line.split("\\|", -1))
                .map(cells -> new Module(cells[0].strip(), words(cells[1]), words(cells[2])))
                .toList();

        static List<String> words(String cell) {
            return Stream.of(cell.split(" ")).filter(word -> !word.isEmpty()).toList();
        }

        /** The module with the longest package that holds the class. */
        static Module of(JavaClass type) {
            return ALL.stream()
                    .flatMap(module -> module.packages.stream().map(name -> Map.entry(name, module)))
                    .filter(entry -> type.getName().startsWith("dev.lockstep." + entry.getKey() + "."))
                    .max(Comparator.comparing(entry -> entry.getKey().length()))
                    .orElseThrow(() -> new AssertionError(type.getName() + " is in no module"))
                    .getValue();
        }

        boolean mayImport(Module other) {
            return other.equals(this) || other.name.equals("delta-format") || mayImport.contains(other.name);
        }
    }

    private static Stream<JavaClass> productClassesUsedBy(JavaClass type) {
        return type.getDirectDependenciesFromSelf().stream()
                .map(dependency -> dependency.getTargetClass().getBaseComponentType())
                .filter(target -> target.getName().startsWith("dev.lockstep."));
    }

    private static Stream<JavaClass> files() {
        return Product.CLASSES.stream()
                .filter(type -> type.isTopLevelClass() && !type.getSimpleName().equals("package-info"));
    }

    private static boolean isInternal(JavaClass type) {
        return type.getName().startsWith("dev.lockstep.") && !Product.isInPublicPackage(type);
    }

    @Test
    void everyModuleIsSeen() {
        assertThat(files().map(Module::of).collect(toSet())).containsExactlyInAnyOrderElementsOf(Module.ALL);
    }

    @Test
    void aModuleImportsOnlyThoseThatTheMapAllows() {
        Set<String> forbidden = new TreeSet<>();
        for (JavaClass type : Product.CLASSES) {
            Module module = Module.of(type);
            productClassesUsedBy(type)
                    .filter(target -> !module.mayImport(Module.of(target)))
                    .forEach(target -> forbidden.add(type.getName() + " -> " + target.getName()));
        }
        assertThat(forbidden).isEmpty();
    }

    @Test
    void packagesFormNoCycles() {
        slices().matching("dev.lockstep.(**)").should().beFreeOfCycles().check(Product.CLASSES);
    }

    /** So whatever the command can do, an embedding program can do too. */
    @Test
    void theCommandUsesNoInternalsButThoseThatFormatOutput() {
        noClasses()
                .that()
                .resideInAPackage("dev.lockstep.cli..")
                .should()
                .dependOnClassesThat(describe(
                        "are internal to another module",
                        (JavaClass type) -> isInternal(type.getBaseComponentType())
                                && !type.getPackageName().startsWith("dev.lockstep.cli")
                                && !type.getPackageName().startsWith("dev.lockstep.format.internal.output")))
                .check(Product.CLASSES);
    }

    @Test
    void onlyTheDocumentedPackagesOfferAnApi() {
        classes()
                .that()
                .areTopLevelClasses()
                .and()
                .arePublic()
                .and()
                .resideOutsideOfPackages("..internal..", "dev.lockstep.cli..")
                .should()
                .resideInAnyPackage(Product.PUBLIC_PACKAGES.toArray(String[]::new))
                .check(Product.CLASSES);
    }

    @Test
    void noPublicSignatureNamesAnInternalType() {
        List<String> leaks = new ArrayList<>();
        Product.CLASSES.stream()
                .filter(type -> Product.isInPublicPackage(type) && isReachable(type))
                .forEach(type -> {
                    type.getRawInterfaces().stream()
                            .filter(ArchitectureTest::isInternal)
                            .forEach(parent -> leaks.add(type.getName() + " implements " + parent.getName()));
                    type.getMembers().stream()
                            .filter(ArchitectureTest::isVisible)
                            .filter(member ->
                                    member.getAllInvolvedRawTypes().stream().anyMatch(ArchitectureTest::isInternal))
                            .forEach(member -> leaks.add(member.getFullName()));
                });
        assertThat(leaks).isEmpty();
    }

    private static boolean isReachable(JavaClass type) {
        return type.getModifiers().contains(JavaModifier.PUBLIC)
                && type.getEnclosingClass().map(ArchitectureTest::isReachable).orElse(true);
    }

    private static boolean isVisible(JavaMember member) {
        return member.getModifiers().contains(JavaModifier.PUBLIC)
                || member.getModifiers().contains(JavaModifier.PROTECTED);
    }

    /** The two FlowTransactions mean the same: users get a narrow face of the one that operators use. */
    @Test
    void aClassNameHasOneMeaning() {
        assertThat(groupsOfMoreThan(1, JavaClass::getSimpleName)).containsOnlyKeys("FlowTransaction");
    }

    @Test
    void aPackageIsSmallEnoughToSurvey() {
        assertThat(groupsOfMoreThan(MAX_FILES_IN_A_PACKAGE, JavaClass::getPackageName)
                        .keySet())
                .isEmpty();
    }

    private static Map<String, List<String>> groupsOfMoreThan(int size, Function<JavaClass, String> key) {
        Map<String, List<String>> groups = files().collect(groupingBy(key, mapping(JavaClass::getName, toList())));
        groups.values().removeIf(names -> names.size() <= size);
        return groups;
    }

    @ParameterizedTest
    @CsvSource({
        "org.mapdb.., dev.lockstep.transaction.internal.pages",
        "ch.obermuhlner.., dev.lockstep.expressions.internal..",
        "jdk.incubator.vector.., dev.lockstep.expressions.internal.kernel",
        "io.debezium.., dev.lockstep.debezium.. dev.lockstep.mysql.source..",
        "org.eclipse.jetty.., dev.lockstep.http.internal..",
        "io.micrometer.., dev.lockstep.http.internal.. dev.lockstep.core.metrics dev.lockstep.core.internal.metrics",
        "org.apache.flink.., dev.lockstep.flink..",
        "picocli.., dev.lockstep.cli.. dev.lockstep.flink..",
        "ch.qos.logback.., dev.lockstep.cli.."
    })
    void aLibraryStaysInItsPackages(String library, String homes) {
        noClasses()
                .that()
                .resideOutsideOfPackages(homes.split(" "))
                .should()
                .dependOnClassesThat()
                .resideInAPackage(library)
                .check(Product.CLASSES);
    }

    @Test
    void onlyWhatGivesArrowLoadsIt() {
        noClasses()
                .that()
                .resideOutsideOfPackages(
                        "dev.lockstep.format.internal.output..", "dev.lockstep.kafka..", "dev.lockstep.flight..")
                .and()
                .doNotHaveSimpleName("ArrowBatches")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.apache.arrow..")
                .check(Product.CLASSES);
    }

    /** Streams over byte arrays are allowed, since a user's aggregate saves its state through one. */
    @Test
    void operatorsReachDataOnlyThroughAFlowTransaction() {
        noClasses()
                .that()
                .resideInAnyPackage("dev.lockstep.operators..", "dev.lockstep.expressions..", "dev.lockstep.plan..")
                .should()
                .dependOnClassesThat()
                .haveNameMatching("java\\.io\\.(?!ByteArray|Data|IOException).*")
                .orShould()
                .dependOnClassesThat()
                .resideInAnyPackage("java.nio.file..", "java.nio.channels..", "dev.lockstep.format.internal.file..")
                .orShould()
                .dependOnClassesThat()
                .haveNameMatching(".*\\.(Storage|RunStore|Overlay|KeyValue\\w+)")
                .check(Product.CLASSES);
    }
}
