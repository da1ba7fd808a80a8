import numpy as np


def rows(graph):
    """Each relationship as (source, target, type, weight, time), with -1 for what it lacks."""
    links = graph.relationships
    types = np.zeros(len(links), int) if links.types is None else links.types
    columns = [graph.ids[links.sources], graph.ids[links.targets]]
    columns.append(np.array(graph.type_names or [""])[types])
    for values in links.weights, links.times:
        columns.append(np.full(len(links), -1) if values is None else np.nan_to_num(values, nan=-1))
    return sorted(zip(*(column.tolist() for column in columns), strict=True))
