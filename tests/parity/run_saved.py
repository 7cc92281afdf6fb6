"""Runs saved models in whichever Paddle imports this.

python run_saved.py LOADER FOLDER NAME... writes FOLDER/NAME/<loader>.npz from inputs.npz.
"""

import sys

import numpy as np


def outputs_of(loader, folder):
    import paddle

    feeds = dict(np.load(folder + "/inputs.npz"))
    if loader == "jit":
        results = paddle.jit.load(folder + "/model")(*map(paddle.to_tensor, feeds.values()))
        return [x.numpy() for x in (results if isinstance(results, (list, tuple)) else [results])]
    if loader == "fluid":
        from paddle import fluid

        place, lengths = fluid.CPUPlace(), [feeds.pop("lengths").tolist()]
        with fluid.scope_guard(fluid.Scope()):
            executor = fluid.Executor(place)
            program, _, fetches = fluid.io.load_inference_model(folder, executor)
            feeds["words"] = fluid.create_lod_tensor(feeds["words"], lengths, place)
            return [np.array(x) for x in executor.run(program, feeds, fetches, return_numpy=False)]
    from paddle import inference

    config = inference.Config(folder + "/model." + loader, folder + "/model.pdiparams")
    config.disable_glog_info()
    if loader == "json":  # with oneDNN, 3.3 overwrites live values, and cannot resize images
        config.disable_mkldnn()
    predictor = inference.create_predictor(config)
    for name, array in feeds.items():
        predictor.get_input_handle(name).copy_from_cpu(array)
    predictor.run()
    return [predictor.get_output_handle(n).copy_to_cpu() for n in predictor.get_output_names()]


if __name__ == "__main__":
    for name in sys.argv[3:]:
        folder = sys.argv[2] + "/" + name
        try:
            np.savez(folder + "/" + sys.argv[1], *outputs_of(sys.argv[1], folder))
        except Exception as error:
            print(name, "failed:", str(error)[-600:], flush=True)
