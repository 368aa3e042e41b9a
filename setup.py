from setuptools import find_namespace_packages, setup

setup(
    py_modules=["configuration_emoberta_cnn", "modeling_emoberta_cnn", "tokenization_emoberta_cnn"],
    packages=find_namespace_packages(include=["emoberta_cnn*"], exclude=["*__pycache__"]),
    package_data={"": ["*"]},
)
