import json
from pathlib import Path

import yaml

from ccc_stream.act.settings import ActionSettings
from ccc_stream.console.settings import ConsoleSettings
from ccc_stream.ingest.settings import IngestSettings
from ccc_stream.kafka.names import Names
from ccc_stream.serve.settings import ServeSettings
from ccc_stream.settings import WorkerSettings
from tests.support import ROOT

AROUND_THE_WORKERS = {"ingest": IngestSettings, "console": ConsoleSettings, "act": ActionSettings}


def as_settings(variables):
    """Fails on a variable that a worker does not know."""
    return WorkerSettings(**{k.removeprefix("CCC_").lower(): v for k, v in variables.items()})


def test_compose(run, monkeypatch):
    monkeypatch.setenv("CCC_API_KEYS", "a-key-from-the-shell")
    monkeypatch.setenv("CCC_CONSOLE_PASSWORD", "a password from the shell")
    command = ["--file", "deploy/compose.yaml", "--profile", "*", "config", "--format=json"]
    services = json.loads(run("docker-compose", *command))["services"]
    scraped = yaml.safe_load((ROOT / "deploy" / "prometheus" / "prometheus.yml").read_text())
    targets = scraped["scrape_configs"][0]["static_configs"][0]["targets"]
    workers = [services[target.removesuffix(":8080")] for target in targets]

    mounts = [{each["target"]: each["source"] for each in w["volumes"]} for w in workers]
    assert len({mount["/var/lib/ccc/state"] for mount in mounts}) == 2
    assert len({mount["/var/lib/ccc/registry"] for mount in mounts}) == 1
    for worker in workers:
        assert Path(worker["build"]["context"], worker["build"]["dockerfile"]).exists()
        broker = as_settings(worker["environment"]).broker
        assert f"//{broker}," in services["kafka"]["environment"]["KAFKA_ADVERTISED_LISTENERS"]
    (lookup,) = scraped["scrape_configs"][1]["dns_sd_configs"]
    serve = services[lookup["names"][0]]
    assert (serve["command"], serve["ports"][0]["target"]) == (["serve"], lookup["port"])
    assert serve["environment"] == {"CCC_API_KEYS": "a-key-from-the-shell"}
    assert serve["volumes"][0]["source"] == mounts[0]["/var/lib/ccc/registry"]
    assert "depends_on" not in serve
    for name, group in AROUND_THE_WORKERS.items():
        given = {k[4:].lower(): v for k, v in services[name]["environment"].items() if v}
        assert services[name]["command"] == [name]
        assert group(**given, http_host="0.0.0.0").broker == broker
    assert scraped["scrape_configs"][2]["dns_sd_configs"][0]["names"] == ["act"]
    for service in services.values():
        assert all(port["host_ip"] == "127.0.0.1" for port in service.get("ports", ()))
        bound = [each for each in service.get("volumes", ()) if each["type"] == "bind"]
        assert all(Path(each["source"]).exists() for each in bound)


def test_kubernetes(run):
    built = yaml.safe_load_all(run("kubectl", "kustomize", "deploy/kubernetes"))
    objects = {each["kind"]: each for each in built}
    settings = as_settings(objects["ConfigMap"]["data"])
    names, pod = Names(settings.prefix), objects["StatefulSet"]["spec"]["template"]
    (worker,) = pod["spec"]["containers"]

    assert worker["envFrom"][0]["configMapRef"]["name"] == objects["ConfigMap"]["metadata"]["name"]
    assert worker["livenessProbe"]["httpGet"]["path"] == "/healthz"
    assert worker["readinessProbe"]["httpGet"]["path"] == "/readyz"
    guarded = objects["PodDisruptionBudget"]["spec"]["selector"]["matchLabels"]
    assert guarded == objects["Service"]["spec"]["selector"] == pod["metadata"]["labels"]

    scaler = objects["ScaledObject"]["spec"]
    assert scaler["maxReplicaCount"] == settings.partitions
    watched = [trigger["metadata"] for trigger in scaler["triggers"]]
    assert [(w["bootstrapServers"], w["consumerGroup"], w["topic"]) for w in watched] == [
        (settings.broker, names.group, topic) for topic in (settings.input_topic, names.by_thread)
    ]


def test_kubernetes_serve(run):
    built = yaml.safe_load_all(run("kubectl", "kustomize", "deploy/kubernetes/serve"))
    objects = {each["kind"]: each for each in built}
    pod = objects["Deployment"]["spec"]["template"]
    (server,) = pod["spec"]["containers"]

    assert server["args"] == ["serve"]
    assert {each["name"][4:].lower() for each in server["env"]} <= ServeSettings.model_fields.keys()
    assert server["readinessProbe"]["httpGet"]["path"] == "/readyz"
    guarded = objects["PodDisruptionBudget"]["spec"]["selector"]["matchLabels"]
    assert guarded == objects["Service"]["spec"]["selector"] == pod["metadata"]["labels"]
    draining = ServeSettings.model_fields["serve_seconds"].default
    pause = int(server["lifecycle"]["preStop"]["exec"]["command"][-1])
    assert pause + draining < pod["spec"]["terminationGracePeriodSeconds"]


def test_kubernetes_with_the_whole_loop(run):
    built = yaml.safe_load_all(run("kubectl", "kustomize", "deploy/kubernetes-all"))
    objects = {(each["kind"], each["metadata"]["name"]): each for each in built}
    assert ("StatefulSet", "ccc-router") in objects
    for command in AROUND_THE_WORKERS:
        deployment = objects["Deployment", f"ccc-{command}"]["spec"]
        pod = deployment["template"]["spec"]
        (container,) = pod["containers"]
        assert container["args"] == [command] and container["image"] == "ccc-router:0.3.0"
        assert ("ConfigMap", container["envFrom"][0]["configMapRef"]["name"]) in objects
        assert container["securityContext"]["readOnlyRootFilesystem"]
        if command != "ingest":
            claims = {each["persistentVolumeClaim"]["claimName"] for each in pod["volumes"]}
            assert all(("PersistentVolumeClaim", name) in objects for name in claims)
            assert ("ccc-registry" in claims) == (command == "console")
            assert (deployment["replicas"], deployment["strategy"]["type"]) == (1, "Recreate")
