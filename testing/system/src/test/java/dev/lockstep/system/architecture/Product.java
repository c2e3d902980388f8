package dev.lockstep.system.architecture;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.Set;

/** The main classes of every module that users run. */
final class Product {
    static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(location -> !location.contains("/test-classes/") && !location.contains("-tests.jar"))
            .withImportOption(
                    location -> !location.contains("/testing/support/") && !location.contains("/testing/kafka/"))
            .withImportOption(location -> !location.contains("lockstep-test-support"))
            .importPackages("dev.lockstep");

    static final Set<String> PUBLIC_PACKAGES = Set.of(
            "dev.lockstep.access",
            "dev.lockstep.core",
            "dev.lockstep.core.intercept",
            "dev.lockstep.core.metrics",
            "dev.lockstep.core.plan",
            "dev.lockstep.core.query",
            "dev.lockstep.core.status",
            "dev.lockstep.debezium",
            "dev.lockstep.debezium.json",
            "dev.lockstep.debezium.mysql",
            "dev.lockstep.flight",
            "dev.lockstep.format",
            "dev.lockstep.format.error",
            "dev.lockstep.http",
            "dev.lockstep.jdbc",
            "dev.lockstep.kafka",
            "dev.lockstep.kafka.consumer",
            "dev.lockstep.kafka.source",
            "dev.lockstep.revisions",
            "dev.lockstep.spi",
            "dev.lockstep.spi.function",
            "dev.lockstep.spi.sink",
            "dev.lockstep.spi.source",
            "dev.lockstep.kit",
            "dev.lockstep.kit.sink",
            "dev.lockstep.kit.source");

    private Product() {}

    static boolean isInPublicPackage(JavaClass type) {
        return PUBLIC_PACKAGES.contains(type.getPackageName());
    }
}
