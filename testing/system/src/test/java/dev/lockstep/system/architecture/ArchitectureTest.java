package dev.lockstep.system.architecture;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureTest {
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(location -> !location.contains("/test-classes/"))
            .importPackages("dev.lockstep")
            .that(not(resideInAPackage("dev.lockstep.testing..")));

    @Test
    void aModuleImportsOnlyThoseBelowIt() {
        layeredArchitecture()
                .consideringOnlyDependenciesInLayers()
                .ensureAllClassesAreContainedInArchitecture()
                .layer("cli")
                .definedBy("dev.lockstep.cli..")
                .layer("debezium")
                .definedBy("dev.lockstep.debezium", "dev.lockstep.postgres.source.internal..")
                .layer("debezium-engine")
                .definedBy("dev.lockstep.debezium.engine..")
                .layer("mysql")
                .definedBy("dev.lockstep.debezium.mysql..")
                .layer("debezium-json")
                .definedBy("dev.lockstep.debezium.json..")
                .layer("kafka")
                .definedBy("dev.lockstep.kafka", "dev.lockstep.kafka.internal..")
                .layer("kafka-consumer")
                .definedBy("dev.lockstep.kafka.consumer..")
                .layer("kafka-source")
                .definedBy("dev.lockstep.kafka.source..")
                .layer("jdbc")
                .definedBy("dev.lockstep.jdbc..")
                .layer("flight")
                .definedBy("dev.lockstep.flight..")
                .layer("web")
                .definedBy("dev.lockstep.web..")
                .layer("access")
                .definedBy("dev.lockstep.access..")
                .layer("flow-core")
                .definedBy("dev.lockstep.core..")
                .layer("sql")
                .definedBy("dev.lockstep.sql..")
                .layer("revisions")
                .definedBy("dev.lockstep.revisions..")
                .layer("operators")
                .definedBy("dev.lockstep.operators..")
                .layer("flow-transaction")
                .definedBy("dev.lockstep.transaction..")
                .layer("delta-format")
                .definedBy("dev.lockstep.format..")
                .whereLayer("cli")
                .mayNotBeAccessedByAnyLayer()
                .whereLayer("debezium")
                .mayOnlyAccessLayers("debezium-engine", "delta-format")
                .whereLayer("mysql")
                .mayOnlyAccessLayers("debezium-engine", "delta-format")
                .whereLayer("debezium-engine")
                .mayOnlyAccessLayers("delta-format")
                .whereLayer("debezium-json")
                .mayOnlyAccessLayers("delta-format")
                .whereLayer("kafka")
                .mayOnlyAccessLayers("kafka-consumer", "delta-format")
                .whereLayer("kafka-consumer")
                .mayOnlyAccessLayers("delta-format")
                .whereLayer("kafka-source")
                .mayOnlyAccessLayers("debezium-json", "delta-format")
                .whereLayer("jdbc")
                .mayOnlyAccessLayers("delta-format")
                .whereLayer("flight")
                .mayOnlyAccessLayers("access", "flow-core", "revisions", "operators", "delta-format")
                .whereLayer("web")
                .mayOnlyAccessLayers(
                        "access", "flow-core", "revisions", "operators", "flow-transaction", "delta-format")
                .whereLayer("access")
                .mayOnlyAccessLayers("flow-core", "revisions", "operators", "delta-format")
                .whereLayer("flow-core")
                .mayOnlyAccessLayers("sql", "revisions", "operators", "flow-transaction", "delta-format")
                .whereLayer("sql")
                .mayOnlyAccessLayers("operators", "delta-format")
                .whereLayer("revisions")
                .mayOnlyAccessLayers("delta-format")
                .whereLayer("operators")
                .mayOnlyAccessLayers("flow-transaction", "delta-format")
                .whereLayer("flow-transaction")
                .mayOnlyAccessLayers("delta-format")
                .whereLayer("delta-format")
                .mayNotAccessAnyLayer()
                .check(PRODUCT);
    }

    @Test
    void packagesFormNoCycles() {
        slices().matching("dev.lockstep.(**)").should().beFreeOfCycles().check(PRODUCT);
    }

    @ParameterizedTest
    @CsvSource({
        "org.mapdb.., dev.lockstep.transaction.internal.kv",
        "ch.obermuhlner.., dev.lockstep.expressions.internal",
        "jdk.incubator.vector.., dev.lockstep.expressions.internal.kernel",
        "io.debezium.., dev.lockstep.debezium..",
        "org.eclipse.jetty.., dev.lockstep.http.internal",
        "io.micrometer.., dev.lockstep.http.internal",
        "picocli.., dev.lockstep.cli"
    })
    void aLibraryStaysInItsOnePackage(String library, String home) {
        noClasses()
                .that()
                .resideOutsideOfPackage(home)
                .should()
                .dependOnClassesThat()
                .resideInAPackage(library)
                .check(PRODUCT);
    }

    @Test
    void onlyWhatGivesArrowLoadsIt() {
        noClasses()
                .that()
                .resideOutsideOfPackages(
                        "dev.lockstep.format.internal.output", "dev.lockstep.kafka..", "dev.lockstep.flight..")
                .and()
                .doNotHaveSimpleName("ArrowBatches")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.apache.arrow..")
                .check(PRODUCT);
    }

    @Test
    void operatorsReachDataOnlyThroughAFlowTransaction() {
        noClasses()
                .that()
                .resideInAPackage("dev.lockstep.operators..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "java.io..", "java.nio.file..", "java.nio.channels..", "dev.lockstep.format.internal.file..")
                .orShould()
                .dependOnClassesThat()
                .haveNameMatching(".*\\.(Storage|RunStore|Overlay|KeyValue\\w+)")
                .check(PRODUCT);
    }

    @Test
    void onlyTheDocumentedPackagesOfferAnApi() {
        classes()
                .that()
                .areTopLevelClasses()
                .and()
                .arePublic()
                .should()
                .resideInAnyPackage(
                        "..internal..",
                        "dev.lockstep.format",
                        "dev.lockstep.format.error",
                        "dev.lockstep.revisions",
                        "dev.lockstep.core",
                        "dev.lockstep.core.api",
                        "dev.lockstep.core.intercept",
                        "dev.lockstep.core.plan",
                        "dev.lockstep.debezium",
                        "dev.lockstep.debezium.json",
                        "dev.lockstep.debezium.mysql",
                        "dev.lockstep.kafka",
                        "dev.lockstep.kafka.consumer",
                        "dev.lockstep.kafka.source",
                        "dev.lockstep.jdbc")
                .check(PRODUCT);
    }
}
