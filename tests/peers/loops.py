"""networkx as a peer for the loop check.

    loops.py judge < CASES.jsonl    Each line has a GraphML text and Statewalk's report on it. Prints each disagreement.
    loops.py time FILE.graphml      Prints the seconds from file to answer, and the answer.
"""

import json
import sys
import time
from collections.abc import Iterator
from itertools import islice

import networkx as nx

MOST_CYCLES_COUNTED = 10_000


def loops(graph: nx.DiGraph) -> list[set[str]]:
    components = nx.strongly_connected_components(graph)
    return [ports for ports in components if len(ports) > 1 or graph.has_edge(*ports, *ports)]


def shortest_cycle(graph: nx.DiGraph) -> int:
    lengths = dict(nx.all_pairs_shortest_path_length(graph))
    return min(lengths[target][source] + 1 for source, target in graph.edges() if source in lengths[target])


def is_cycle(graph: nx.DiGraph, ports: list[str]) -> bool:
    return len(set(ports)) == len(ports) and nx.is_path(graph, ports + ports[:1])


def disagreements(graphml: str, report: dict) -> Iterator[str]:
    edges = nx.parse_graphml(graphml, force_multigraph=True)
    graph = nx.DiGraph(edges)
    declared = nx.DiGraph([(a, b) for a, b, kind in edges.edges(data="kind") if kind != "assumed"])
    if sorted(map(sorted, loops(graph))) != sorted(sorted(each["ports"]) for each in report["loops"]):
        yield "ports"
        return
    if not report["loops"]:
        order = report["architectures"][0]["orders"][0]["ports"]
        if sorted(order) != sorted(graph) or any(order.index(a) >= order.index(b) for a, b in graph.edges()):
            yield "order"
    for found in report["loops"]:
        part, sure = nx.DiGraph(graph.subgraph(found["ports"])), declared.subgraph(found["ports"])
        definite = set().union(*loops(sure))
        if definite != set(found["definitePorts"]) or found["definite"] != bool(definite):
            yield "definite"
        assumed = {b for _, b, kind in edges.subgraph(part).edges(data="kind") if kind == "assumed"}
        if assumed != set(found["undeclared"]):
            yield "undeclared"
        basis = sure if definite else part
        if not is_cycle(basis, found["cycle"]) or len(found["cycle"]) != shortest_cycle(basis):
            yield "shortest cycle"
        count = sum(1 for _ in islice(nx.simple_cycles(part), MOST_CYCLES_COUNTED + 1))
        if (found["cycleCount"], found["allCounted"]) != (min(count, MOST_CYCLES_COUNTED), count <= MOST_CYCLES_COUNTED):
            yield "count of cycles"
        listed = found["cycles"]
        if len(set(map(tuple, listed))) != min(count, 100) or not all(is_cycle(part, each) for each in listed):
            yield "listed cycles"
        delays = set(map(tuple, found["delays"]))
        breaks_all = lambda cut: nx.is_directed_acyclic_graph(nx.restricted_view(part, [], cut))
        if not breaks_all(delays) or any(breaks_all(delays - {each}) for each in delays):
            yield "delays"


def answer(path: str) -> dict:
    """Less than Statewalk works out: the ports of each loop and one cycle, or else an order."""
    start = time.perf_counter()
    graph = nx.read_graphml(path)
    found = loops(graph)
    for ports in found:
        nx.find_cycle(graph, next(iter(ports)))
    order = [] if found else list(nx.topological_sort(graph))
    return {"seconds": time.perf_counter() - start, "loops": [len(ports) for ports in found], "ordered": len(order)}


if sys.argv[1] == "time":
    print(json.dumps(answer(sys.argv[2])))
else:
    number = 0
    for number, line in enumerate(sys.stdin, 1):
        case = json.loads(line)
        for what in disagreements(case["graphml"], case["report"]):
            print(f"graph {number}: {what}\n{case['graphml']}")
    print(f"judged {number}")
